:- use_module(rrl(lookahead), [use_lookahead/1, foresee/3]).
:- use_lookahead([$options]).

q_value(Action, Value) :-
    foresee(Action, _Outcomes, Ahead),
    tree_value(Action, Now),
    Value is $trust * Ahead + $rest * Now.

$tree
