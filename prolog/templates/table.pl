:- use_module(rrl(tables), [use_table/1, table_value/2]).
:- dynamic q_table/2.

q_value(Action, Value) :- table_value(Action, Value).

$rows
:- use_table(q_table).
