:- use_module(rrl(lookahead), [use_lookahead/1, foresee/3]).
:- use_lookahead([model(world), discount(1), breadth($breadth)]).

q_value(Action, Value) :-
    tree_value(Action, Now),
    (   foreseeable
    ->  foresee(Action, _Outcomes, Next),
        Value is Now + Next
    ;   Value = Now
    ).

$tree
