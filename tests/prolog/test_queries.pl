:- module(test_queries, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').
:- use_module('../../prolog/runtime/queries').

:- dynamic world/1.
:- load_world('ferry.pl',
              "fluent(at(car, port)). fluent(ferry(port)). fluent(port(port)).
               background(busy(+port)). busy(Port) :- must_be(atom, Port), at(_, Port).
               action(sail(port, port)).
               legal(sail(From, To)) :- ferry(From), port(To), From \\== To.
               effect(sail(From, To), [ferry(From)], [ferry(To)]).",
              World, []),
   set_state(World, [ferry(b), port(a), port(b), port(c), port(d), at(x, d), at(y, c), at(z, c)]),
   assertz(world(World)).

sails(Test, To, Action) :-
    world(World),
    Action = sail(_, To),
    rule_query(World, Action, (legal(Action), Test), Query),
    call(World:Query).

:- begin_tests(queries).

test(each_action_once_in_order, all(Action == [sail(b, c), sail(b, d)])) :-
    sails(at(_, To), To, Action).

test(a_negation_waits_for_what_it_shares, all(Action == [sail(b, a)])) :-
    sails(\+ at(_, To), To, Action).

test(an_input_is_bound_first, all(Action == [sail(b, c), sail(b, d)])) :-
    sails(busy(To), To, Action).

test(an_unlinked_test_that_fails, fail) :-
    sails(at(_, a), _, _).

test(checks_come_first, Ordered == [port(To), ferry(From), From \== To]) :-
    world(World),
    in_good_order(World, [From \== To, ferry(From), port(To)], [To], Ordered).

test(drawing_an_effect_leaves_the_state, Flips-Here == [ferry(b), ferry(c)]-b) :-
    world(World),
    draw_effect(World, sail(b, c), Flips, _),
    once(World:ferry(Here)).

:- end_tests(queries).
