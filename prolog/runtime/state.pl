:- module(rrl_state,
          [ declare_fluents/2,          % +World, +Indicators
            set_state/2,                % +World, +Facts
            change_state/3,             % +World, +Deleted, +Added
            current_state/2,            % +World, -Facts
            label_state/2,              % +World, +Label
            state_label/2,              % +World, ?Label
            forget_derived/1            % +World
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module(dependencies, [module_program/2]).
:- use_module(faults, [fault/3]).
:- set_prolog_flag(optimise, true).

/** <module> The current state of a world

A state is asserted in the world's module. The facts of each fluent are always
in the standard order of terms, so that no answer depends on how the state was
reached. Only the fluents that change are asserted again.

The global variable named after the world holds state(Label, Groups), with one
sorted list in Groups for each fluent, or `unknown` in the middle of a change.
*/

:- dynamic
    fluents/2,                          % World, [Name/Arity] in the order of their facts
    tabled/2.                           % World, Module:Head

%!  declare_fluents(+World, +Indicators) is det.
%   The states of World are made of these predicates. The first is empty.

declare_fluents(World, Indicators) :-
    findall(Arity-Name, member(Name/Arity, Indicators), Keys0),
    sort(Keys0, Keys),
    findall(Name/Arity, member(Arity-Name, Keys), Fluents),
    forall(member(Fluent, Fluents), dynamic(World:Fluent)),
    assertz(fluents(World, Fluents)),
    forall(( module_program(Module, World),
             current_predicate(_, Module:Head),
             predicate_property(Module:Head, tabled),
             predicate_property(Module:Head, implementation_module(Module))
           ),
           assertz(tabled(World, Module:Head))),
    set_state(World, []).

%!  set_state(+World, +Facts) is det.
%   Make the set Facts the current state.

set_state(World, Facts) :-
    fluents(World, Fluents),
    facts_groups(Facts, World, Fluents, Groups),
    (   nb_current(World, state(_, Old))
    ->  true
    ;   maplist(unknown, Fluents, Old)
    ),
    install(World, Fluents, Old, Groups).

unknown(_, unknown).

%!  change_state(+World, +Deleted, +Added) is det.
%   Remove the facts Deleted from the current state, then add Added.

change_state(World, Deleted, Added) :-
    fluents(World, Fluents),
    facts_groups(Deleted, World, Fluents, Deletions),
    facts_groups(Added, World, Fluents, Additions),
    nb_getval(World, state(_, Old)),
    changed_groups(Old, Deletions, Additions, Groups),
    install(World, Fluents, Old, Groups).

changed_groups([], [], [], []).
changed_groups([Old|Olds], [Deleted|Deletions], [Added|Additions], [New|News]) :-
    (   Deleted == [], Added == []
    ->  New = Old
    ;   ord_subtract(Old, Deleted, Kept),
        ord_union(Kept, Added, New)
    ),
    changed_groups(Olds, Deletions, Additions, News).

%!  current_state(+World, -Facts) is det.
%   Facts is the current state, sorted.

current_state(World, Facts) :-
    nb_getval(World, state(_, Groups)),
    append(Groups, Facts).

%!  label_state(+World, +Label) is det.
%!  state_label(+World, ?Label) is semidet.
%   An atomic Label lasts until the state changes. It saves setting it twice.

label_state(World, Label) :-
    nb_getval(World, State),
    nb_setarg(1, State, Label).

state_label(World, Label) :-
    nb_getval(World, state(Label, _)).

%!  forget_derived(+World) is det.
%   Clear the answers that World, and the modules that it loads, have tabled.

forget_derived(World) :-
    forall(tabled(World, Goal), abolish_table_subgoals(Goal)).

facts_groups(Facts0, World, Fluents, Groups) :-
    sort(Facts0, Facts),
    split(Fluents, Facts, Groups, Rest),
    (   Rest = [Fact|_]
    ->  fault(mention(World:Fact), "~p is not a declared fluent", [Fact])
    ;   true
    ).

split([], Rest, [], Rest).
split([Name/Arity|Fluents], Facts0, [Group|Groups], Rest) :-
    take(Facts0, Name, Arity, Group, Facts),
    split(Fluents, Facts, Groups, Rest).

take(Facts0, Name, Arity, Group, Facts) :-
    (   Facts0 = [Fact|Facts1],
        functor(Fact, Name, Arity)
    ->  Group = [Fact|Group1],
        take(Facts1, Name, Arity, Group1, Facts)
    ;   Group = [],
        Facts = Facts0
    ).

install(World, Fluents, Old, New) :-
    nb_setval(rrl_last_world, World),   % for error messages
    nb_setval(World, unknown),
    replace(Fluents, Old, New, World),
    forget_derived(World),
    nb_setval(World, state([], New)).

replace([], [], [], _).
replace([Name/Arity|Fluents], [Old|Olds], [New|News], World) :-
    (   Old == New
    ->  true
    ;   functor(Head, Name, Arity),
        retractall(World:Head),
        assert_all(New, World)
    ),
    replace(Fluents, Olds, News, World).

assert_all([], _).
assert_all([Fact|Facts], World) :-
    assertz(World:Fact),
    assert_all(Facts, World).
