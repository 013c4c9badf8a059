:- module(rrl_worlds,
          [ load/3,                     % +File, +Text, -Description
            note_origins/4,             % +World, +File, +Origins, -Nothing
            has_goal/2,                 % +World, -Truth
            unary_fluents/2,            % +World, -Names
            enter_parameters/2,         % +World, +Parameters
            draw_start/3,               % +World, +Options, -Parameters
            enter/3,                    % +World, +Parameters, +Facts
            enter/4,                    % +World, +Parameters, +Facts, -Nothing
            start/4,                    % +World, +Generator, +Parameters, -Reply
            step/6,                     % +World, +Generator, +Parameters, +Facts, +Action, -Reply
            describe/3,                 % +World, +Reward, -Reply
            describe/5,                 % +World, +Reward, +Solved, +Actions, -Reply
            possible_actions/4,         % +World, +Parameters, +Facts, -Actions
            fact_count/2,               % +Facts, -Count
            read_state/4,               % +World, +Parameters, +Text, -Reply
            read_data/3,                % +World, +Text, -Reply
            optimal_steps/4,            % +World, +Parameters, +Facts, -Steps
            expert/5,                   % +World, +Generator, +Parameters, +Facts, -Action
            seed/3,                     % +Generator, +Seed, -Nothing
            generator_state/2,          % +Generator, -Text
            set_generator_state/3,      % +Generator, +Text, -Nothing
            drawing/2                   % +Generator, :Goal
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module('../runtime/declarations', [must_be_declared/4, defines/2, offers/2]).
:- use_module('../runtime/faults', [fault/3, note_origin/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/dependencies', [module_program/2, program_aliases/2, program_files/2]).
:- use_module('../runtime/state', [current_groups/2, label_state/2, state_label/2]).
:- use_module('../runtime/world').
:- use_module('../runtime/schemas', [is_strips/1, schema/5]).
:- use_module(clauses, [calls/4, draws/2, reached/3]).
:- use_module(reading, [read_typed/3]).
:- use_module(serve, [quoted/2, text_term/2]).

/** <module> Worlds, as Python calls them

Python holds a state as two atoms: the text of its parameters, and of its facts.
A Generator is the name of one stream of random numbers.

A reply that describes a state lists the reward, the parameters, whether it is
solved, the facts, and then each legal action.
*/

:- meta_predicate drawing(+, 0).
:- dynamic
    parameters_label/2,                 % World, the text of its parameters
    written/3,                          % The place of a fluent, its facts, their text
    generator/2.                        % Generator, its state

%!  load(+File, +Text, -Description) is det.
%   Load a world. Description lists its module, warnings, other files and their aliases,
%   parameters, defaults, which predicates of the contract it defines, its capabilities,
%   and the names of all its predicates.

load(File, Text, [World, Warnings, Files, Aliases, Parameters, Defaults, Defined, Capabilities,
                  Names]) :-
    guarded(load_world(File, Text, World, Warnings)),
    (   defines(World, legal(_))
    ->  true
    ;   fault([], "~w: a world must define legal/1", [File])
    ),
    program_files(World, Files),
    program_aliases(World, Aliases),
    guarded(findall([Name, Value, Help], World:parameter(Name, Value, Help), Parameters)),
    guarded(findall([Setting, Value], World:default(Setting, Value), Defaults)),
    findall(Name, ( offers(World, Head), functor(Head, Name, _) ), Defined),
    findall(Capability, distinct(Capability, capability(World, Capability)), Capabilities),
    findall(Name, ( current_predicate(Name, World:Head), predicate_property(World:Head, implementation_module(Own)),
                    module_program(Own, World) ), Names).

capability(World, deterministic) :-
    reached(World, [effect/3, effect/4], Reached),
    \+ ( member(Name/Arity, Reached), functor(Head, Name, Arity),
         calls(World, Head, _, Goal), ( draws(World, Goal) ; \+ is_known(World, Goal) ) ).
capability(World, schemas) :- schema(World, _, _, _, _).
capability(World, strips) :- is_strips(World).

% The clauses of the world's other modules are not read.
is_known(World, Goal) :-
    \+ ( predicate_property(World:Goal, implementation_module(Module)),
         Module \== World,
         module_program(Module, World)
       ).

%!  note_origins(+World, +File, +Origins, -Nothing) is det.
%   World was generated, as File. Origins has [First, Source, Line] for each part, in order.

note_origins(World, File, Origins, '') :-
    atomic_list_concat([File, #, World], Copy),
    forall(member([First, Source, Line], Origins), note_origin(Copy, First, Source:Line)).

%!  has_goal(+World, -Truth) is det.
%   Truth says whether the test of a goal has a clause that does not simply fail.

has_goal(World, Truth) :-
    (   goal_test(World, Test), clause(World:Test, Body), \+ memberchk(Body, [fail, false])
    ->  Truth = true
    ;   Truth = false
    ).

%!  unary_fluents(+World, -Names) is det.
%   Names are those of the fluents that are declared only with one argument.

unary_fluents(World, Names) :-
    findall(Name, ( World:fluent(Fluent), functor(Fluent, Name, 1),
                    \+ ( World:fluent(Other), functor(Other, Name, Arity), Arity > 1 ) ), Names).

%!  enter(+World, +Parameters, +Facts) is det.
%!  enter(+World, +Parameters, +Facts, -Nothing) is det.
%!  enter_parameters(+World, +Parameters) is det.
%   Make a state that Python holds the current one; or set its parameters alone.

enter(World, Parameters, Facts, '') :-
    enter(World, Parameters, Facts).

enter(World, Parameters, Facts) :-
    enter_parameters(World, Parameters),
    (   state_label(World, Facts)
    ->  true
    ;   text_term(Facts, List),
        set_state(World, List),
        label_state(World, Facts)
    ).

enter_parameters(World, Parameters) :-
    (   parameters_label(World, Parameters)
    ->  true
    ;   text_term(Parameters, Values),
        retractall(parameters_label(World, _)),
        set_parameters(World, Values),
        assertz(parameters_label(World, Parameters))
    ).

%!  start(+World, +Generator, +Choices, -Reply) is det.
%!  draw_start(+World, +Options, -Parameters) is det.
%   Draw a start, and make it the current state. Options is a list of Name=Value, in which a
%   value one_of(Values) is drawn first. Choices is its text.

start(World, Generator, Choices, Reply) :-
    text_term(Choices, Options),
    drawing(Generator, ( draw_start(World, Options, _), describe(World, 0, Reply) )).

draw_start(World, Options, Parameters) :-
    maplist(drawn, Options, Values),
    term_to_atom(Values, Parameters),
    enter_parameters(World, Parameters),
    start_state(World).

drawn(Name=Option, Name=Value) :-
    (   Option = one_of(Values)
    ->  random:random_member(Value, Values)
    ;   Value = Option
    ).

%!  step(+World, +Generator, +Parameters, +Facts, +Action, -Reply) is det.
%   Take a legal action, given as text.

step(World, Generator, Parameters, Facts, ActionText, Reply) :-
    enter(World, Parameters, Facts),
    text_term(ActionText, Action),
    drawing(Generator, ( take_action(World, Action, Reward), describe(World, Reward, Reply) )).

%!  describe(+World, +Reward, -Reply) is det.
%!  describe(+World, +Reward, +Solved, +Actions, -Reply) is det.
%   Reply describes the current state.

describe(World, Reward, Reply) :-
    status(World, Actions, Solved),
    describe(World, Reward, Solved, Actions, Reply).

describe(World, Reward, Solved, Actions, [Reward, Values, Solved, Text|Actions]) :-
    state_text(World, Text),
    atom_string(Label, Text),
    label_state(World, Label),
    parameters_label(World, Parameters),
    atom_string(Parameters, Values).

% As quoted/2 of the current state. Writing is slow, so each fluent's last text is kept.
state_text(World, Text) :-
    current_groups(World, Groups),
    group_texts(Groups, 0, "[", Parts),
    atomics_to_string(Parts, Text).

group_texts([], _, Before, Parts) :- ( Before == "[" -> Parts = ["[]"] ; Parts = ["]"] ).
group_texts([Group|Groups], N, Before, Parts) :-
    Next is N + 1,
    (   Group == []
    ->  group_texts(Groups, Next, Before, Parts)
    ;   Parts = [Before, Text|More],
        group_text(N, Group, Text),
        group_texts(Groups, Next, ",", More)
    ).

group_text(N, Group, Text) :-
    (   written(N, Group, Text)
    ->  true
    ;   quoted(Group, List),
        sub_string(List, 1, _, 1, Text),
        retractall(written(N, _, _)),
        assertz(written(N, Group, Text))
    ).

%!  possible_actions(+World, +Parameters, +Facts, -Actions) is det.
%   Actions are the solutions of legal/1, even in a terminal state.

possible_actions(World, Parameters, Facts, Actions) :-
    enter(World, Parameters, Facts),
    guarded(legal_actions(World, Actions)).

%!  fact_count(+Facts, -Count) is det.
%   The length of a list that is given as text.

fact_count(Text, Count) :- text_term(Text, Facts), length(Facts, Count).

%!  read_state(+World, +Parameters, +Text, -Reply) is det.
%   Describe the state whose facts a user wrote, with commas between them, and
%   with or without brackets around them. The text is read, never called.

read_state(World, Parameters, Text, Reply) :-
    read_typed(Text, World, Term),
    (   is_list(Term)
    ->  Facts = Term
    ;   comma_list(Term, Facts)
    ),
    must_be_declared(Facts, World, fluent, input),
    enter_parameters(World, Parameters),
    set_state(World, Facts),
    guarded(describe(World, 0, Reply)).

%!  read_data(+World, +Text, -Reply) is det.
%   Reply is the ground term that a user wrote, as rrl writes it.

read_data(World, Text, Reply) :-
    read_typed(Text, World, Term),
    (   ground(Term)
    ->  quoted(Term, Reply)
    ;   fault([], "~w has a variable in it; names start with a small letter", [Text])
    ).

%!  optimal_steps(+World, +Parameters, +Facts, -Steps) is det.
%!  expert(+World, +Generator, +Parameters, +Facts, -Action) is det.
%   Ask the world's own oracle. Action is text.

optimal_steps(World, Parameters, Facts, Steps) :-
    enter(World, Parameters, Facts),
    (   guarded(World:optimal_steps(Steps)),
        number(Steps)
    ->  true
    ;   fault(head(World:optimal_steps(_)), "optimal_steps/1 gives no number in ~w", [Facts])
    ).

expert(World, Generator, Parameters, Facts, Text) :-
    enter(World, Parameters, Facts),
    drawing(Generator, expert_action(World, Action)),
    quoted(Action, Text).

%!  drawing(+Generator, :Goal) is semidet.
%   Run Goal guarded, with its random numbers drawn from Generator.

drawing(Generator, Goal) :-
    generator(Generator, State),
    set_random(state(State)),
    guarded(Goal),
    keep_generator(Generator).

keep_generator(Generator) :-
    random_property(state(State)),
    retractall(generator(Generator, _)),
    assertz(generator(Generator, State)).

%!  seed(+Generator, +Seed, -Nothing) is det.
%!  generator_state(+Generator, -Text) is det.
%!  set_generator_state(+Generator, +Text, -Nothing) is det.
%   Start, save and restore a stream of random numbers.

seed(Generator, Seed, '') :-
    set_random(seed(Seed)),
    keep_generator(Generator).

generator_state(Generator, Text) :-
    generator(Generator, State),
    format(string(Text), "~k", [State]).

set_generator_state(Generator, Text, '') :-
    text_term(Text, State),
    set_random(state(State)),
    keep_generator(Generator).
