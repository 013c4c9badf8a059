:- module(test_logistics, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').

:- dynamic logistics/1.
:- prolog_load_context(directory, Here),
   directory_file_path(Here, '../../prolog/worlds/logistics.pl', File),
   load_world(File, World),
   assertz(logistics(World)).

given(Parameters, Facts, World) :-
    logistics(World),
    set_parameters(World, Parameters),
    set_state(World, [city(c1), city(c2), truck_in(t1, c1), destination(b1, c2)|Facts]).

expert_steps(World, Steps) :-
    between(0, 1000, Steps),
    (   status(World, [], true)
    ->  !
    ;   World:expert(Action),
        take_action(World, Action, _),
        fail
    ).

:- begin_tests(logistics).

test(legal, Actions == [drive(t1, c2), load(b1, t1)]) :-
    given([], [box_in(b1, c1), box_in(b2, c2), destination(b2, c1)], World),
    legal_actions(World, Actions).

test(only_the_last_unloading_is_rewarded, Rewards-Solved == [0, 0, 1]-true) :-
    given([], [box_in(b1, c1)], World),
    maplist(take_action(World), [load(b1, t1), drive(t1, c2), unload(b1, t1)], Rewards),
    status(World, [], Solved).

test(a_box_on_a_truck_is_neither_waiting_nor_delivered, Left == 1) :-
    given([], [on(b1, t1)], World),
    take_action(World, drive(t1, c2), _),
    \+ World:waiting(_, _),
    \+ World:delivered(_),
    World:boxes_left(Left).

test(a_slip_changes_nothing, After == Before) :-
    given([slip=1], [box_in(b1, c1)], World),
    current_state(World, Before),
    take_action(World, load(b1, t1), _),
    current_state(World, After).

test(the_expert_delivers, forall(member(Boxes-Trucks-Cities, [1-1-2, 4-3-5, 30-2-3]))) :-
    given([boxes=Boxes, trucks=Trucks, cities=Cities], [], World),
    set_random(seed(1)),
    start_state(World),
    World:boxes_left(Boxes),
    expert_steps(World, Steps),
    Steps =< 4 * Boxes.

test(one_city_is_refused, error(_)) :-
    given([cities=1], [], World),
    start_state(World).

:- end_tests(logistics).
