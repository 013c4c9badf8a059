:- module(rrl_world,
          [ load_world/2,               % +File, -World
            load_world/4,               % +File, +Text, -World, -Warnings
            policy_world/2,             % +Policy, -World
            set_parameters/2,           % +World, +Parameters
            current_parameters/2,       % +World, -Parameters
            start_state/1,              % +World
            legal_actions/2,            % +World, -Actions
            expert_action/2,            % +Module, -Action
            take_action/3,              % +World, +Action, -Reward
            draw_effect/4,              % +World, +Action, -Flips, -Earned
            apply_effect/5,             % +World, +Action, +Flips, +Earned, -Reward
            ended/2,                    % +World, -Solved
            goal_test/2,                % ?World, ?Test
            parameters_read/3,          % +World, :Goal, -Names
            status/3,                   % +World, -Actions, -Solved
            imagining/2,                % +World, :Goal
            without_chance/1            % :Goal
          ]).
:- reexport(state, [set_state/2, current_state/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(declarations, [read_declarations/1, must_be_declared/4, defines/2]).
:- use_module(faults, [fault/3]).
:- use_module(source, [program_module/1, load_program/4]).
:- use_module(state, [current_state/2, set_state/2, flips/4, flip_facts/2, forget_derived/1]).
:- set_prolog_flag(optimise, true).

/** <module> The contract of a world

A World is the module that its file was loaded into. Everything here reads or
changes its current state, and throws where the world breaks the contract.
*/

:- meta_predicate without_chance(0), imagining(+, 0), parameters_read(+, 0, -).
:- dynamic
    parameters/2,                       % World, [Name=Value]
    was_read/2,                         % Name, World
    imagined_luck/1,                    % The state of a random generator
    goal_test/2.

%!  goal_test(?World, ?Test) is nondet.
%   Test says whether an episode has ended at its goal. It is `solved` or `terminal`.

%!  load_world(+File, -World) is det.
%!  load_world(+File, +Text, -World, -Warnings) is det.
%   Load a fresh copy of a world, with its default parameters.

load_world(File, World) :-
    absolute_file_name(File, Path, [file_type(prolog), access(read)]),
    setup_call_cleanup(open(Path, read, In, [encoding(utf8), bom(true)]),
                       read_string(In, _, Text),
                       close(In)),
    load_world(Path, Text, World, Warnings),
    forall(member(Warning, Warnings), print_message(warning, format("~w", [Warning]))).

load_world(File, Text, World, Warnings) :-
    program_module(World),
    assertz(( World:parameter_value(Name, Value) :- rrl_world:parameter(World, Name, Value) )),
    load_program(World, File, Text, Warnings),
    read_declarations(World),
    (   defines(World, solved)
    ->  assertz(goal_test(World, solved))
    ;   assertz(goal_test(World, terminal))
    ),
    set_parameters(World, []).

%!  policy_world(+Policy, -World) is det.
%   World is the module whose predicates the module Policy sees.

policy_world(Policy, World) :- once(import_module(Policy, World)).

%!  set_parameters(+World, +Parameters) is det.
%   Parameters is a list of Name=Value. The others take their defaults.

set_parameters(World, Given) :-
    findall(Name=Default, World:parameter(Name, Default, _), Defaults),
    forall(member(Name=_, Given), known_parameter(World, Name, Defaults, _)),
    maplist(given_or_default(Given), Defaults, Parameters),
    retractall(parameters(World, _)),
    assertz(parameters(World, Parameters)),
    forget_derived(World).

given_or_default(Given, Name=Default, Name=Value) :-
    (   memberchk(Name=Value, Given)
    ->  true
    ;   Value = Default
    ).

%!  current_parameters(+World, -Parameters) is det.
%   Parameters has a Name=Value for each parameter, in the order declared.

current_parameters(World, Parameters) :-
    parameters(World, Parameters).

:- public parameter/3.
parameter(World, Name, Value) :-
    parameters(World, Parameters),
    known_parameter(World, Name, Parameters, Value0),
    !,
    ( was_read(Name, World) -> true ; assertz(was_read(Name, World)) ),
    Value = Value0.

%!  parameters_read(+World, :Goal, -Names) is det.
%   Call Goal once, if it has a solution. Names are the parameters that it read.

parameters_read(World, Goal, Names) :-
    retractall(was_read(_, World)),
    forget_derived(World),
    ignore(Goal),
    findall(Name, was_read(Name, World), Names).

known_parameter(World, Name, Parameters, Value) :-
    (   memberchk(Name=Value, Parameters)
    ->  true
    ;   fault(mention(World:Name), "the parameter ~q is not declared by parameter/3", [Name])
    ).

%!  start_state(+World) is det.
%   Draw a start, and make it the current state.

start_state(World) :-
    set_state(World, []),
    (   World:start(Facts)
    ->  must_be_declared(Facts, World, fluent, start(_)),
        set_state(World, Facts)
    ;   parameters(World, Parameters),
        fault(head(World:start(_)), "start/1 has no solution with the parameters ~p", [Parameters])
    ).

%!  legal_actions(+World, -Actions) is det.
%   Actions is sorted. It is listed even if the state is terminal.

legal_actions(World, Actions) :-
    findall(Action, World:legal(Action), Found),
    sort(Found, Actions),
    must_be_declared(Actions, World, action, legal(_)).

%!  expert_action(+Module, -Action) is det.
%   Action is the choice of the expert/1 that Module sees, which must be legal.

expert_action(Module, Action) :-
    (   Module:expert(Choice), ground(Choice), findall(Legal, Module:legal(Legal), Actions)
    ->  true
    ;   Actions = []
    ),
    (   memberchk(Choice, Actions)
    ->  Action = Choice
    ;   once(( default_module(Module, World), goal_test(World, _) )),
        current_state(World, Facts),
        fault(head(World:expert(_)), "expert/1 gives no legal action in ~q", [Facts])
    ).

%!  take_action(+World, +Action, -Reward) is det.
%   Move the current state on by Action, which must be legal.

take_action(World, Action, Reward) :-
    draw_effect(World, Action, Flips, Earned),
    apply_effect(World, Action, Flips, Earned, Reward).

%!  draw_effect(+World, +Action, -Flips, -Earned) is det.
%!  apply_effect(+World, +Action, +Flips, +Earned, -Reward) is det.
%   The two halves of take_action/3. The first leaves the state as it is.

draw_effect(World, Action, Flips, Earned) :-
    (   World:effect(Action, Deleted, Added)
    ->  Source = effect(Action, _, _),
        Earned = 0
    ;   World:effect(Action, Deleted, Added, Earned)
    ->  Source = effect(Action, _, _, _)
    ;   fault([head(World:effect(Action, _, _)), head(World:effect(Action, _, _, _)),
               head(World:legal(Action))],
              "the legal action ~p has no effect", [Action])
    ),
    must_be_declared(Deleted, World, fluent, Source),
    must_be_declared(Added, World, fluent, Source),
    must_be_reward(Earned, World:Source),
    flips(World, Deleted, Added, Flips).

apply_effect(World, Action, Flips, Earned, Reward) :-
    flip_facts(World, Flips),
    (   without_chance(World:reward(Action, Bonus))
    ->  true
    ;   Bonus = 0
    ),
    must_be_reward(Bonus, World:reward(Action, _)),
    Reward is Earned + Bonus.

must_be_reward(Reward, Source) :-
    (   number(Reward),
        abs(Reward) < inf
    ->  true
    ;   fault(head(Source), "the reward ~p is not a finite number", [Reward])
    ).

%!  status(+World, -Actions, -Solved) is det.
%   Actions are the legal actions, or [] if the episode has ended. Solved is
%   `true` if it has ended at the goal, and otherwise `false`.

status(World, Actions, Solved) :-
    without_chance(status_(World, Actions, Solved)).

status_(World, Actions, Solved) :-
    (   ended(World, Solved)
    ->  Actions = []
    ;   legal_actions(World, Actions),
        Solved = false
    ).

%!  ended(+World, -Solved) is semidet.
%   terminal/0 holds.

ended(World, Solved) :-
    World:terminal,
    !,
    goal_test(World, Test),
    ( ( Test == terminal ; World:Test ) -> Solved = true ; Solved = false ).

%!  imagining(+World, :Goal) is semidet.
%   Run Goal once, on luck of its own. The state and the random numbers are left as they were.

imagining(World, Goal) :-
    current_state(World, Facts),
    random_property(state(Random)),
    imagined_luck(Luck),
    setup_call_cleanup(set_random(state(Luck)),
                       once(Goal),
                       ( set_random(state(Random)), set_state(World, Facts) )).

:- random_property(state(Own)), set_random(seed(0)), random_property(state(Luck)),
   assertz(imagined_luck(Luck)), set_random(state(Own)).

%!  without_chance(:Goal) is semidet.
%   Run Goal once; it may not draw random numbers.

without_chance(Goal) :-
    random_property(state(Before)),
    (   call(Goal)
    ->  must_be_undrawn(Before)
    ;   must_be_undrawn(Before),
        fail
    ).

must_be_undrawn(Before) :-
    random_property(state(After)),
    (   Before == After
    ->  true
    ;   fault([],
              "legal/1, terminal/0, reward/2 or a background predicate drew a random number; \c
               only start/1, effect and expert/1 may", [])
    ).
