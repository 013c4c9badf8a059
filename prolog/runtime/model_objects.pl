:- module(rrl_model_objects,
          [ objects/2,                  % +World, -Objects
            well_typed/4,               % +World, +Objects, +Action, ?Fact
            form/4                      % +World, ?Kind, ?Term, -Slots
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(declarations, [declaration/3]).
:- use_module(types, [slots/3, within/3]).
:- set_prolog_flag(optimise, true).

/** <module> The objects that a model's facts range over

They are the constants, the action's arguments, and whatever the facts and the
background predicates of the current state mention. So a model never foresees a
new object, nor a new `number` or `term` unless the action names it.
*/

:- dynamic
    known/1,                            % World
    known_form/4,                       % Term, World, Kind, Slots
    source/3,                           % World, Goal, Slots
    kind_of/3.                          % Type, World, Supertype

%!  objects(+World, -Objects) is det.
%   Objects has Type-Set for each type that the current state has objects of.

objects(World, Objects) :-
    study(World),
    findall(Slot, ( source(World, Goal, Slots), World:Goal, member(Slot, Slots) ), Found),
    sort(Found, Own),
    findall(Type-Object, ( member(Sub-Object, Own), kind_of(Sub, World, Type) ), All),
    sort(All, Pairs),
    group_pairs_by_key(Pairs, Objects).

%!  well_typed(+World, +Objects, +Action, ?Fact) is nondet.
%   Each argument of Fact is an object of its type. Solutions may repeat.

well_typed(World, Objects, Action, Fact) :-
    known_form(Fact, World, fluent, Slots),
    fill(Slots, World, Objects, Action).

fill([], _, _, _).
fill([Type-Object|Slots], World, Objects, Action) :-
    (   var(Object)
    ->  object(World, Objects, Action, Type, Object)
    ;   once(object(World, Objects, Action, Type, Object))
    ),
    fill(Slots, World, Objects, Action).

object(World, Objects, Action, Type, Object) :-
    (   memberchk(Type-Set, Objects)
    ->  true
    ;   Set = []
    ),
    (   member(Object, Set)
    ;   known_form(Action, World, action, Slots),
        member(Sub-Object, Slots),
        kind_of(Sub, World, Type),
        \+ memberchk(Object, Set)
    ).

%!  form(+World, ?Kind, ?Term, -Slots) is nondet.
%   Term matches a declaration of this Kind, and Slots has a Type-Argument for
%   each type in it. The larger patterns come first.

form(World, Kind, Term, Slots) :-
    study(World),
    known_form(Term, World, Kind, Slots).

study(World) :-
    known(World),
    !.
study(World) :-
    findall(Size-known_form(Term, World, Kind, Slots),
            ( declaration(World, Kind, Declaration),
              slots(Declaration, Term, Slots),
              term_size(Declaration, Size)
            ),
            Forms),
    sort(1, @>=, Forms, Sorted),
    forall(member(_-Form, Sorted), assertz(Form)),
    forall(mentions(World, Goal, Slots), assertz(source(World, Goal, Slots))),
    findall(Type, type(World, Type), Found),
    sort(Found, Types),
    forall(( member(Type, Types), within(World, Sub, Type) ), assertz(kind_of(Sub, World, Type))),
    assertz(known(World)).

mentions(_, constant(Type, Object), [Type-Object]).
mentions(World, Goal, Slots) :-
    member(Kind, [fluent, background]),
    known_form(Goal, World, Kind, All),
    \+ memberchk((+_)-_, All),
    exclude(no_object, All, Slots),
    Slots \== [].

no_object(Type-_) :- memberchk(Type, [number, term, -_]).

type(World, Type) :- known_form(_, World, _, Slots), member(Type-_, Slots).
type(World, Type) :- World:constant(Type, _).
