:- module(rrl_sizes,
          [ must_suit/3                 % +World, +Read, +Facts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [max_member/2, member/2, memberchk/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(random), [random_member/2]).
:- use_module(faults, [fault/3]).
:- use_module(world, [ current_parameters/2, current_state/2, imagining/2, set_parameters/2,
                       start_state/1, status/3, take_action/3 ]).

/** <module> Noticing facts of a larger case than the parameters describe

Where legal/1 reads a parameter, facts alone do not say what may be done. A _place_ is a
path of arguments into a fact. A parameter _bounds_ a place if, in random play, the
integers there reach its value at most, and go past that when the parameter is doubled.
*/

:- dynamic bounded/4.                   % World, Parameters, Name, Places

%!  must_suit(+World, +Read, +Facts) is det.
%   Facts are the current state, and a choice in it has Read these parameters.
%   @error One of them bounds a place, and Facts go past it, or have ended only for its sake.

must_suit(World, Read, Facts) :-
    current_parameters(World, Parameters),
    (   member(Name, Read),
        memberchk(Name=Size, Parameters),
        integer(Size),
        Double is 2 * Size + 1,
        (   member(Fact, Facts), integer_at(Fact, Place, Integer), Integer > Size,
            bounded_places(World, Name, Size, Places), memberchk(Place, Places)
        ->  format(string(Sign), "~p is past that", [Fact])
        ;   status(World, [], _),
            with_size(World, Name, Double, status(World, [_|_], _)),
            bounded_places(World, Name, Size, [_|_])
        ->  Sign = "with that the episode has ended"
        )
    ->  fault([], "the choice depends on the parameter ~q, which is ~d, and ~w. For a case of \c
                   another size, call policy:use_parameters([~q=N]) in Prolog, or \c
                   policy.with_parameters(~w=N) in Python", [Name, Size, Sign, Name, Name])
    ;   true
    ).

integer_at(Term, [], Term) :- integer(Term).
integer_at(Term, [Name/N|Place], Integer) :-
    compound(Term),
    \+ is_list(Term),
    compound_name_arity(Term, Name, _),
    arg(N, Term, Argument),
    integer_at(Argument, Place, Integer).

bounded_places(World, Name, Size, Places) :-
    current_parameters(World, Parameters),
    (   bounded(World, Parameters, Name, Known)
    ->  Places = Known
    ;   Double is 2 * Size + 1,
        maplist(largest(World, Name), [Size, Double], [Own, Doubled]),
        findall(Place, ( member(Place-Most, Own), Most =< Size,
                         memberchk(Place-More, Doubled), More > Size ), Places),
        assertz(bounded(World, Parameters, Name, Places))
    ).

% The largest integer at each place, in random play at this size.
largest(World, Name, Size, Largest) :-
    (   with_size(World, Name, Size,
                  findall(Place-Integer, ( between(1, 10, _), start_state(World), met(World, 100, Fact),
                                           integer_at(Fact, Place, Integer) ), Found))
    ->  sort(Found, Sorted),
        group_pairs_by_key(Sorted, Groups),
        findall(Place-Most, ( member(Place-Integers, Groups), max_member(Most, Integers) ), Largest)
    ;   Largest = []
    ).

met(World, _, Fact) :- current_state(World, Facts), member(Fact, Facts).
met(World, Steps, Fact) :-
    succ(Left, Steps),
    status(World, Actions, _),
    random_member(Action, Actions),
    take_action(World, Action, _),
    met(World, Left, Fact).

% A world need not work at a size that nobody asked for, so this fails where it does not.
with_size(World, Name, Size, Goal) :-
    current_parameters(World, Parameters),
    setup_call_cleanup(set_parameters(World, [Name=Size|Parameters]),
                       imagining(World, catch(call_with_inference_limit(Goal, 5_000_000, Result),
                                              error(_, _), fail)),
                       set_parameters(World, Parameters)),
    Result \== inference_limit_exceeded.
