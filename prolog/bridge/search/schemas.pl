:- module(rrl_schemas,
          [ taken/2,                    % +Indicators, -Names
            source/2,                   % +World, -Source
            starts/3,                   % +World, +Names, -Text
            schema/5,                   % +World, ?Action, -Conditions, -Deleted, -Added
            changes/2,                  % +World, +Fact
            changing_facts/2,           % +World, -Facts
            successor/6                 % +World, +Action, +Facts, -Deleted, -Added, -Next
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module('../../runtime/goals', [conjuncts/2]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/state', [change_state/3, current_state/2, label_state/2, set_state/2, state_label/2]).
:- use_module('../serve', [text_term/2]).

/** <module> A world that was made from PDDL, read back as action schemas

It has one clause of legal/1 for each action, a conjunction of literals, and one
fact of effect/3.
*/

:- dynamic changed/3.                   % Name, Arity, World

%!  taken(+Indicators, -Names) is det.
%   Names are those of each [Name, Arity] that a fluent may not have.

taken(Indicators, Names) :-
    findall(Name,
            ( member([Name, Arity], Indicators),
              functor(Head, Name, Arity),
              once(( current_predicate(_, system:Head)
                   ; current_predicate(_, rrl_dialect:Head)
                   ; rrl_declarations:reserved(Head)
                   ))
            ),
            Names).

%!  source(+World, -Source) is det.
%   Source is [Text, Taken] of the world's PDDL domain, or [] if it has none.

source(World, Source) :-
    (   defines(World, pddl(_, _))
    ->  World:pddl(Text, Taken),
        Source = [Text, Taken]
    ;   Source = []
    ).

%!  starts(+World, +Names, -Text) is det.
%   Text has a line of sorted facts for each problem named. `any` names them all.

starts(World, Names, Text) :-
    findall(Set, ( member(Name, Names), problem(World, Name, Facts), sort(Facts, Set) ), Starts),
    Text = Starts.

problem(World, any, Facts) :- !, World:problem(_, Facts).
problem(World, Name, Facts) :-
    (   World:problem(Name, Facts)
    ->  true
    ;   fault([], "there is no problem called ~q", [Name])
    ).

%!  schema(+World, ?Action, -Conditions, -Deleted, -Added) is nondet.
%   Action is legal where Conditions hold, and deletes and adds these facts.

schema(World, Action, Conditions, Deleted, Added) :-
    clause(World:legal(Action), Body),
    conjuncts(Body, Conditions),
    once(World:effect(Action, Deleted, Added)).

%!  changes(+World, +Fact) is semidet.
%   Some action deletes or adds facts of Fact's predicate.

changes(World, Fact) :-
    (   changed(_, _, World)
    ->  true
    ;   forall(( World:effect(_, Deleted, Added),
                 ( member(Effect, Deleted) ; member(Effect, Added) ),
                 functor(Effect, EffectName, EffectArity)
               ),
               assertz(changed(EffectName, EffectArity, World)))
    ),
    functor(Fact, Name, Arity),
    changed(Name, Arity, World),
    !.

%!  changing_facts(+World, -Facts) is det.
%   Facts are the sorted part of the current state that actions can change.

changing_facts(World, Facts) :-
    current_state(World, All),
    include(changes(World), All, Facts).

%!  successor(+World, +Action, +Facts, -Deleted, -Added, -Next) is det.
%   Action would turn the changing Facts into Next. The state stays as it is.

successor(World, Action, Facts, Deleted, Added, Next) :-
    World:effect(Action, Deleted0, Added0),
    !,
    sort(Deleted0, Deleted),
    sort(Added0, Added),
    ord_subtract(Facts, Deleted, Kept),
    ord_union(Kept, Added, Next).
