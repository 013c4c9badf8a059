:- module(rrl_grounding,
          [ instances/7                 % +World, +Kind, +Facts, +Actions, +Given, +Limit, -Instances
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [last/2, member/2, memberchk/2]).
:- use_module('../runtime/declarations', [declaration/3]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/types', [slots/3, within/3]).
:- use_module(serve, [text_term/2]).

/** <module> All the ground facts and actions of a finite world
*/

%!  instances(+World, +Kind, +Facts, +Actions, +Given, +Limit, -Instances) is det.
%   Instances has each ground `fluent` or `action`, sorted. The objects of a type are
%   its constants, those Given as [Type, Object], and those in its place in Facts
%   or Actions, which are the texts of lists. Throws if there are more than Limit.

instances(World, Kind, FactsText, ActionsText, Given, Limit, Instances) :-
    text_term(FactsText, Facts),
    text_term(ActionsText, Actions),
    guarded(findall(Object, object(World, [fluent-Facts, action-Actions], Given, Object), Found)),
    sort(Found, Objects),
    guarded(findall(Pattern, pattern(World, Kind, Objects, Pattern), Patterns)),
    aggregate_all(sum(Count), ( member(pattern(_, _, Choices), Patterns),
                                foldl(times_length, Choices, 1, Count) ), Total),
    (   Total > Limit
    ->  fault([], "the world has more than ~D ground ~ws, which is the limit", [Limit, Kind])
    ;   findall(Term, ( member(pattern(Term, Slots, Choices), Patterns),
                        maplist(chosen, Slots, Choices) ), Terms),
        sort(Terms, Instances)
    ).

object(_, _, Given, Type-Object) :- member([Type, Object], Given).
object(World, _, _, Type-Object) :- World:constant(Type, Object).
object(World, Seen, _, Object) :-
    member(Kind-Terms, Seen),
    declaration(World, Kind, Declaration),
    slots(Declaration, Term, Slots),
    member(Term, Terms),
    member(Object, Slots).

pattern(World, Kind, Objects, pattern(Term, Slots, Choices)) :-
    declaration(World, Kind, Declaration),
    slots(Declaration, Term, Slots),
    maplist(choices(World, Objects), Slots, Choices),
    \+ memberchk([], Choices).

times_length(List, N0, N) :- length(List, Length), N is N0 * Length.

chosen(_-Object, Choices) :- member(Object, Choices).

% Whole numbers also stand for those between them.
choices(World, Objects, Type-_, Choices) :-
    findall(Object, ( within(World, Sub, Type), member(Sub-Object, Objects) ), Found),
    sort(Found, Sorted),
    (   Type == number,
        forall(member(Number, Sorted), integer(Number)),
        Sorted = [Low|_],
        last(Sorted, High),
        High - Low < 1000
    ->  findall(Between, between(Low, High, Between), Choices)
    ;   Choices = Sorted
    ).
