:- use_module('../../prolog/bridge/grounding').
:- use_module('../../prolog/runtime/world', [load_world/4]).

:- begin_tests(grounding).

ground_terms(Kind, Facts, Limit, Terms) :-
    load_world('/grounding.pl',
               'subtype(block, place). constant(place, floor). action(lift(block)).
                fluent(goal(on(block, place))). fluent(count(number)). legal(lift(a)).',
               World, _),
    instances(World, Kind, Facts, '[]', [[block, b]], Limit, Terms).

test(objects_come_from_patterns, Terms == [lift(a), lift(b)]) :-
    ground_terms(action, '[goal(on(a,floor))]', 9, Terms).

test(subtypes_constants_and_ranges,
     Terms == [count(1), count(2), count(3), goal(on(b,b)), goal(on(b,floor))]) :-
    ground_terms(fluent, '[count(1),count(3)]', 9, Terms).

test(limit, throws(_)) :-
    ground_terms(fluent, '[count(1),count(3)]', 4, _).

:- end_tests(grounding).
