:- module(rrl_worlds,
          [ load/3,                     % +File, +Text, -Description
            enter/3,                    % +World, +Parameters, +Facts
            enter/4,                    % +World, +Parameters, +Facts, -Nothing
            start/4,                    % +World, +Generator, +Parameters, -Reply
            step/6,                     % +World, +Generator, +Parameters, +Facts, +Action, -Reply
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
:- use_module('../declarations', [must_be_declared/4, defines/2]).
:- use_module('../faults', [fault/3]).
:- use_module('../guard', [guarded/1, message_text/2]).
:- use_module('../limits', [shallow/1]).
:- use_module('../dependencies', [program_aliases/2, program_files/2]).
:- use_module('../state', [label_state/2, state_label/2]).
:- use_module('../world').
:- use_module(serve, [text_term/2, lines_text/2]).

/** <module> Worlds, as Python calls them

Python holds a state as two atoms: the text of its parameters, and of its facts.
A Generator is the name of one stream of random numbers.

A reply that describes a state has a line each for the reward, the parameters,
whether it is solved, the facts, and then each legal action.
*/

:- meta_predicate drawing(+, 0).
:- dynamic parameters_label/2.

%!  load(+File, +Text, -Description) is det.
%   Load a world. Description lists its module, warnings, other files and their aliases,
%   parameters, defaults, and which optional predicates it defines.

load(File, Text, [World, Warnings, Files, Aliases, Parameters, Defaults, Defined]) :-
    guarded(load_world(File, Text, World, Warnings)),
    (   defines(World, legal(_))
    ->  true
    ;   fault([], "~w: a world must define legal/1", [File])
    ),
    program_files(World, Files),
    program_aliases(World, Aliases),
    guarded(findall([Name, Value, Help], World:parameter(Name, Value, Help), Parameters)),
    guarded(findall([Setting, Value], World:default(Setting, Value), Defaults)),
    findall(Name, ( member(Head, [ start(_), terminal, solved, optimal_steps(_), expert(_),
                                   sprite(_, _, _, _, _) ]),
                    defines(World, Head),
                    functor(Head, Name, _)
                  ), Defined).

%!  enter(+World, +Parameters, +Facts) is det.
%!  enter(+World, +Parameters, +Facts, -Nothing) is det.
%   Make a state that Python holds the current one.

enter(World, Parameters, Facts, '') :-
    enter(World, Parameters, Facts).

enter(World, Parameters, Facts) :-
    (   parameters_label(World, Parameters)
    ->  true
    ;   text_term(Parameters, Values),
        retractall(parameters_label(World, _)),
        set_parameters(World, Values),
        assertz(parameters_label(World, Parameters))
    ),
    (   state_label(World, Facts)
    ->  true
    ;   text_term(Facts, List),
        set_state(World, List),
        label_state(World, Facts)
    ).

%!  start(+World, +Generator, +Parameters, -Reply) is det.
%   Draw a start. Parameters is the text of a list of Name=Value, in which a
%   value one_of(Values) is drawn first.

start(World, Generator, Choices, Reply) :-
    text_term(Choices, Options),
    drawing(Generator,
            ( maplist(drawn, Options, Values),
              term_to_atom(Values, Parameters),
              enter(World, Parameters, '[]'),
              start_state(World),
              describe(World, 0, Reply)
            )).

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

describe(World, Reward, Reply) :-
    status(World, Actions, Solved),
    current_state(World, Facts),
    format(atom(Label), "~W", [Facts, [quoted(true)]]),
    label_state(World, Label),
    parameters_label(World, Parameters),
    lines_text(Actions, Lines),
    atomics_to_string([Reward, '\n', Parameters, '\n', Solved, '\n', Label, '\n', Lines], Reply).

%!  read_state(+World, +Parameters, +Text, -Reply) is det.
%   Describe the state whose facts a user wrote, with commas between them, and
%   with or without brackets around them. The text is read, never called.

read_state(World, Parameters, Text, Reply) :-
    user_term(World, Text, Term),
    (   is_list(Term)
    ->  Facts = Term
    ;   phrase(conjuncts(Term), Facts)
    ),
    must_be_declared(Facts, World, fluent, input),
    enter(World, Parameters, '[]'),
    set_state(World, Facts),
    guarded(describe(World, 0, Reply)).

conjuncts(Term) --> { nonvar(Term), Term = (First, Rest) }, !, conjuncts(First), conjuncts(Rest).
conjuncts(Term) --> [Term].

%!  read_data(+World, +Text, -Reply) is det.
%   Reply is the ground term that a user wrote, as rrl writes it.

read_data(World, Text, Reply) :-
    user_term(World, Text, Term),
    (   \+ shallow(Term)
    ->  fault([], "the term is nested more than 500 deep", [])
    ;   ground(Term)
    ->  format(string(Reply), "~W", [Term, [quoted(true), priority(999)]])
    ;   fault([], "~w has a variable in it; names start with a small letter", [Text])
    ).

user_term(World, Text, Term) :-
    (   Text == ''
    ->  Term = []
    ;   (   sub_string(Text, _, 1, 0, ".")
        ->  Closed = Text
        ;   string_concat(Text, "\n.", Closed)
        ),
        catch(setup_call_cleanup(open_string(Closed, In), only_term(In, World, Term), close(In)),
              error(syntax_error(What), _),
              ( message_text(error(syntax_error(What), _), Cause),
                fault([], "cannot read `~w`: ~w", [Text, Cause])
              ))
    ).

only_term(In, World, Term) :-
    read_term(In, Term, [module(World), quasi_quotations(_)]),
    (   read_term(In, end_of_file, [module(World), quasi_quotations(_)])
    ->  true
    ;   fault([], "write one term, with commas between facts and no full stop inside it", [])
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
    (   drawing(Generator, ( World:expert(Action), ground(Action), legal_actions(World, Legal) )),
        memberchk(Action, Legal)
    ->  lines_text([Action], Text)
    ;   fault(head(World:expert(_)), "expert/1 gives no legal action in ~w", [Facts])
    ).

%!  drawing(+Generator, :Goal) is semidet.
%   Run Goal guarded, with its random numbers drawn from Generator.

drawing(Generator, Goal) :-
    nb_getval(Generator, State),
    set_random(state(State)),
    guarded(Goal),
    keep_generator(Generator).

keep_generator(Generator) :-
    random_property(state(State)),
    nb_setval(Generator, State).

%!  seed(+Generator, +Seed, -Nothing) is det.
%!  generator_state(+Generator, -Text) is det.
%!  set_generator_state(+Generator, +Text, -Nothing) is det.
%   Start, save and restore a stream of random numbers.

seed(Generator, Seed, '') :-
    set_random(seed(Seed)),
    keep_generator(Generator).

generator_state(Generator, Text) :-
    nb_getval(Generator, State),
    format(string(Text), "~k", [State]).

set_generator_state(Generator, Text, '') :-
    text_term(Text, State),
    set_random(state(State)),
    keep_generator(Generator).
