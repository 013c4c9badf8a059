:- module(rrl_tables,
          [ use_table/1,                % :Rows
            table_value/2               % :Action, -Value
          ]).
:- use_module(library(lists), [memberchk/2]).
:- use_module(world, [current_state/2, policy_world/2]).

/** <module> Q-values that are looked up
*/

:- meta_predicate use_table(2), table_value(:, -).
:- dynamic row/4.                       % Hash of Facts, Policy, Facts, Values

%!  use_table(:Rows) is det.
%   Rows(Facts, Values) gives the calling module's table. Values has q(Action, Value) terms.

use_table(Policy:Rows) :-
    retractall(row(_, Policy, _, _)),
    forall(( call(Policy:Rows, Facts, Values), term_hash(Facts, Hash) ),
           assertz(row(Hash, Policy, Facts, Values))).

%!  table_value(:Action, -Value) is det.
%   Value is that of Action in the current state, or 0.0 if the table lacks it.

table_value(Policy:Action, Value) :-
    policy_world(Policy, World),
    current_state(World, Facts),
    term_hash(Facts, Hash),
    (   row(Hash, Policy, Facts, Values), memberchk(q(Action, Known), Values)
    ->  Value = Known
    ;   Value = 0.0
    ).
