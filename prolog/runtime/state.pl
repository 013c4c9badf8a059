:- module(rrl_state,
          [ declare_fluents/2,          % +World, +Indicators
            taken_over/0,
            set_state/2,                % +World, +Facts
            flips/4,                    % +World, +Deleted, +Added, -Flips
            flip_facts/2,               % +World, +Flips
            in_any_order/3,             % +World, :Watcher, :Goal
            current_state/2,            % +World, -Facts
            current_groups/2,           % +World, -Groups
            label_state/2,              % +World, +Label
            state_label/2,              % +World, ?Label
            remembered/2,               % :Goal, -Result
            forget_derived/1            % +World
          ]).
:- use_module(library(lists), [append/2, member/2, memberchk/2, nth1/3]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module(dependencies, [module_program/2]).
:- use_module(faults, [fault/3]).
:- set_prolog_flag(optimise, true).

/** <module> The current state of a world

A state is asserted in the world's module. The facts of each fluent are always
in the standard order of terms, so that no answer depends on how the state was
reached. Only the fluents that change are asserted again. That takes time in proportion
to their size. Code whose answers do not depend on the order can save it: see in_any_order/3.

The global variable named after the world holds state(Label, Group, ...), with a
sorted list for each fluent, or `unknown` for one whose facts may be out of order.
*/

:- meta_predicate remembered(1, -), in_any_order(+, 1, 0).
:- dynamic
    holder/1,                           % The thread that last used a world
    memo/2,                             % The hash of a goal, Result
    fluents/2,                          % World, [Name/Arity] in the order of their facts
    group_number/3,                     % Fact, World, the argument of the state that holds it
    tabled/2.                           % World, Module:Head

%!  declare_fluents(+World, +Indicators) is det.
%   The states of World are made of these predicates. The first is empty.

declare_fluents(World, Indicators) :-
    findall(Arity-Name, member(Name/Arity, Indicators), Keys0),
    sort(Keys0, Keys),
    findall(Name/Arity, member(Arity-Name, Keys), Fluents),
    forall(( nth1(N, [label|Fluents], Name/Arity), functor(Fact, Name, Arity) ),
           ( dynamic(World:Name/Arity), assertz(group_number(Fact, World, N)) )),
    assertz(fluents(World, Fluents)),
    forall(( module_program(Module, World),
             current_predicate(_, Module:Head),
             predicate_property(Module:Head, tabled),
             predicate_property(Module:Head, implementation_module(Module)),
             % A table with a mode such as `min` is kept under another goal.
             ( Module:'$table_mode'(Head, Variant, _) -> true ; Variant = Head )
           ),
           assertz(tabled(World, Module:Variant))),
    findall([], member(_, Fluents), Groups),
    State =.. [state, []|Groups],
    nb_setval(World, State).

%!  taken_over is semidet.
%   Another thread was the last to use the worlds. The facts are shared, but global variables are
%   not, so this one now knows no state until it sets one. Threads must take turns.

taken_over :-
    thread_self(Thread),
    \+ holder(Thread),
    retractall(holder(_)),
    assertz(holder(Thread)),
    forall(fluents(World, Fluents),
           ( findall(unknown, member(_, Fluents), Groups),
             State =.. [state, []|Groups],
             nb_setval(World, State) )).

%!  set_state(+World, +Facts) is det.
%   Make the set Facts the current state.

set_state(World, Facts0) :-
    fluents(World, Fluents),
    sort(Facts0, Facts),
    changing(World, State),
    set_groups(Fluents, 2, Facts, State, World).

set_groups([], _, Rest, _, World) :-
    (   Rest = [Fact|_]
    ->  fault(mention(World:Fact), "~p is not a declared fluent", [Fact])
    ;   true
    ).
set_groups([Name/Arity|Fluents], N, Facts0, State, World) :-
    take(Facts0, Name, Arity, Group, Facts),
    ( arg(N, State, Old), Old == Group -> true ; replace(World, State, N, Name/Arity, Group) ),
    Next is N + 1,
    set_groups(Fluents, Next, Facts, State, World).

%!  flips(+World, +Deleted, +Added, -Flips) is det.
%   Flips are the sorted facts that would change if Deleted went, and then Added came.

flips(World, Deleted, Added, Flips) :-
    lost(Deleted, World, Added, Found, Gained),
    gained(Added, World, Gained),
    sort(Found, Flips).

lost([], _, _, Rest, Rest).
lost([Fact|Facts], World, Added, Lost0, Rest) :-
    ( World:Fact, \+ memberchk(Fact, Added) -> Lost0 = [Fact|Lost] ; Lost0 = Lost ),
    lost(Facts, World, Added, Lost, Rest).

gained([], _, []).
gained([Fact|Facts], World, Gained0) :-
    ( World:Fact -> Gained0 = Gained ; Gained0 = [Fact|Gained] ),
    gained(Facts, World, Gained).

%!  flip_facts(+World, +Flips) is det.
%   Remove each of the sorted Flips that holds, and add each that does not.

flip_facts(World, Flips) :-
    changing(World, State),
    (   nb_current(rrl_any_order, World-Watcher)
    ->  flip_each(Flips, State, World),
        call(Watcher, Flips)
    ;   flip_groups(Flips, State, World)
    ).

flip_each([], _, _).
flip_each([Fact|Facts], State, World) :-
    once(group_number(Fact, World, N)),
    nb_setarg(N, State, unknown),
    ( retract(World:Fact) -> true ; assertz(World:Fact) ),
    flip_each(Facts, State, World).

flip_groups([], _, _).
flip_groups([Fact|Facts], State, World) :-
    functor(Fact, Name, Arity),
    take(Facts, Name, Arity, Others, Rest),
    once(group_number(Fact, World, N)),
    group(World, State, N, Name/Arity, Old),
    ord_symdiff(Old, [Fact|Others], Group),
    replace(World, State, N, Name/Arity, Group),
    flip_groups(Rest, State, World).

group(World, State, N, Name/Arity, Group) :-
    (   arg(N, State, unknown)
    ->  functor(Fact, Name, Arity),
        findall(Fact, World:Fact, Found),
        sort(Found, Group),
        replace(World, State, N, Name/Arity, Group)
    ;   arg(N, State, Group)
    ).

%!  in_any_order(+World, :Watcher, :Goal) is semidet.
%   Run Goal once, and meanwhile let flip_facts/2 put new facts last, and call Watcher(Flips).
%   set_state/2 and current_state/2 put the facts in order again.

in_any_order(World, Watcher, Goal) :-
    setup_call_cleanup(nb_setval(rrl_any_order, World-Watcher), once(Goal), nb_delete(rrl_any_order)).

%!  current_state(+World, -Facts) is det.
%!  current_groups(+World, -Groups) is det.
%   Facts is the current state, sorted. Groups has the same, with a list for each fluent.

current_state(World, Facts) :-
    current_groups(World, Groups),
    append(Groups, Facts).

current_groups(World, Groups) :-
    nb_getval(World, State),
    (   arg(_, State, unknown)
    ->  fluents(World, Fluents),
        forall(nth1(N, [label|Fluents], Name/Arity), group(World, State, N, Name/Arity, _))
    ;   true
    ),
    State =.. [_, _|Groups].

%!  label_state(+World, +Label) is det.
%!  state_label(+World, ?Label) is semidet.
%   An atomic Label lasts until the state changes. It saves setting it twice.

label_state(World, Label) :-
    nb_getval(World, State),
    nb_setarg(1, State, Label).

state_label(World, Label) :-
    nb_getval(World, State),
    arg(1, State, Label).

%!  remembered(:Goal, -Result) is det.
%   call(Goal, Result) gave this, at some time since any state last changed.

remembered(Goal, Result) :-
    variant_sha1(Goal, Key),
    (   memo(Key, Known)
    ->  true
    ;   call(Goal, Known),
        assertz(memo(Key, Known))
    ),
    Result = Known.

%!  forget_derived(+World) is det.
%   Clear what is remembered, and what World and the modules that it loads have tabled.

forget_derived(World) :-
    ( memo(_, _) -> retractall(memo(_, _)) ; true ),
    ( tabled(World, Goal), abolish_table_subgoals(Goal), fail ; true ).

take(Facts0, Name, Arity, Group, Facts) :-
    (   Facts0 = [Fact|Facts1],
        functor(Fact, Name, Arity)
    ->  Group = [Fact|Group1],
        take(Facts1, Name, Arity, Group1, Facts)
    ;   Group = [],
        Facts = Facts0
    ).

changing(World, State) :-
    nb_setval(rrl_last_world, World),   % for error messages
    nb_getval(World, State),
    nb_setarg(1, State, []),
    forget_derived(World).

replace(World, State, N, Name/Arity, Group) :-
    nb_setarg(N, State, unknown),
    functor(Head, Name, Arity),
    retractall(World:Head),
    assert_all(Group, World),
    nb_setarg(N, State, Group).

assert_all([], _).
assert_all([Fact|Facts], World) :-
    assertz(World:Fact),
    assert_all(Facts, World).
