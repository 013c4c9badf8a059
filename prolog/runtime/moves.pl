:- module(rrl_moves,
          [ move_reward/2,              % :Action, -Reward
            after_move/2,               % :Action, :Goal
            move_wins/1,                % :Action
            move_loses/1,               % :Action
            moves_until/4,              % :Action, +Fluent, +Wanted, -Moves
            map_size/3,                 % +World, +Fluent, -Places
            forget_map/0
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2]).
:- use_module(concepts, [steps_to/4]).
:- use_module(state, [current_state/2, flip_facts/2]).
:- use_module(world, [ apply_effect/5, current_parameters/2, draw_effect/4, ended/2, goal_test/2,
                       status/3 ]).

/** <module> What derived features may ask of the world's own effects

Each fails for an action whose effect draws a random number, so none peeks at chance. The
state and the random numbers are left as they were. The flag `rrl_imagined` counts the effects.
*/

:- meta_predicate
    move_reward(:, -), after_move(:, 0), move_wins(:), move_loses(:), moves_until(:, +, +, -).
:- dynamic
    map/3,                              % World, Fluent, the hash of the state's other facts
    place/2,                            % Fact of that fluent, Number
    leads_to/2,                         % Number, Number
    offers/2,                           % Number, `solved` or an action that is no move
    distance/3.                         % Number, the hash of what is wanted, Moves

%!  move_reward(:Action, -Reward) is semidet.
%!  after_move(:Action, :Goal) is semidet.
%!  move_wins(:Action) is semidet.
%!  move_loses(:Action) is semidet.
%   What the legal Action would earn; whether Goal would then hold; whether the episode
%   would end at its goal, or short of it.

move_reward(Action, Reward) :- imagined(Action, _, Reward, true).
after_move(Action, Goal) :- imagined(Action, _, _, Goal).
move_wins(Action) :- imagined(Action, World, _, ended(World, true)).
move_loses(Action) :- imagined(Action, World, _, ( status(World, [], Solved), Solved == false )).

imagined(Module:Action, World, Reward, Goal) :-
    world_of(Module, World),
    certain_effect(World, Action, Flips, Earned),
    apply_effect(World, Action, Flips, Earned, Paid),
    ( call(Goal) -> Holds = true ; Holds = false ),
    flip_facts(World, Flips),
    Holds-Paid = true-Reward.

world_of(Module, World) :- default_module(Module, World), goal_test(World, _), !.

certain_effect(World, Action, Flips, Earned) :-
    flag(rrl_imagined, Count, Count + 1),
    random_property(state(Before)),
    draw_effect(World, Action, Flips, Earned),
    random_property(state(After)),
    ( After == Before -> true ; set_random(state(Before)), fail ).

%!  moves_until(:Action, +Fluent, +Wanted, -Moves) is semidet.
%   Fluent, as Name/Arity, has one fact, which says where something is. A _move_ changes that
%   fact alone. Action is one, after which it takes so many Moves more to reach what is Wanted:
%   `solved`, or a place where an action that matches can change something else.
%   It looks at the nearest 5,000 places.

moves_until(Module:Action, Name/Arity, Wanted, Moves) :-
    world_of(Module, World),
    functor(Here, Name, Arity),
    findall(Here, World:Here, [Here]),
    certain_effect(World, Action, Flips, _),
    is_move(Flips, Here, There),
    mapped(World, Name/Arity, Here),
    place(There, Number),
    variant_sha1(Wanted, Key),
    (   distance(none, Key, _)
    ->  true
    ;   forall(steps_to(offering(Wanted), leads_to, Place, Steps),
               assertz(distance(Place, Key, Steps))),
        assertz(distance(none, Key, none))
    ),
    distance(Number, Key, Moves),
    !.

offering(Wanted, Number) :- offers(Number, Offer), subsumes_term(Wanted, Offer).

is_move(Flips, Here, There) :-
    ( Flips = [Here, There] -> true ; Flips = [There, Here] ),
    same_functor(Here, There).

% A whole map serves until some other fact changes, so a walk needs only one.
mapped(World, Fluent, Here) :-
    current_state(World, Facts),
    exclude(==(Here), Facts, Others),
    current_parameters(World, Parameters),
    variant_sha1(Parameters-Others, Hash),
    (   map(World, Fluent, Hash), place(Here, _)
    ->  true
    ;   forget_map,
        number_of_place(Here, 0),
        explore(World, Here, 0, Last),
        go(World, Last, Here),
        ( place(_, 5000) -> true ; assertz(map(World, Fluent, Hash)) )
    ).

%!  map_size(+World, +Fluent, -Places) is semidet.
%!  forget_map is det.
%   How many places moves_until/4 would look at; make it look again.

map_size(World, Name/Arity, Places) :-
    functor(Here, Name, Arity),
    findall(Here, World:Here, [Here]),
    mapped(World, Name/Arity, Here),
    flag(rrl_places, Places, Places).

forget_map :-
    forall(member(Head, [map(_, _, _), place(_, _), leads_to(_, _), offers(_, _), distance(_, _, _)]),
           retractall(Head)),
    flag(rrl_places, _, 0).

explore(World, Previous, Number, Last) :-
    (   Number < 5000, place(Here, Number)
    ->  go(World, Previous, Here),
        status(World, Actions, Solved),
        ( Solved == true -> assertz(offers(Number, solved)) ; true ),
        forall(( member(Action, Actions), certain_effect(World, Action, Flips, _), Flips \== [] ),
               (   is_move(Flips, Here, There)
               ->  number_of_place(There, Next), assertz(leads_to(Number, Next))
               ;   assertz(offers(Number, Action))
               )),
        Following is Number + 1,
        explore(World, Here, Following, Last)
    ;   Last = Previous
    ).

go(World, From, To) :- ( From == To -> true ; sort([From, To], Flips), flip_facts(World, Flips) ).

number_of_place(Fact, Number) :-
    (   place(Fact, Known)
    ->  Number = Known
    ;   flag(rrl_places, Number, Number + 1),
        assertz(place(Fact, Number))
    ).
