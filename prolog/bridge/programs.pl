:- module(rrl_programs,
          [ install/4,                  % +Program, +World, +Text, -Nothing
            values/6,                   % +Program, +World, +Parameters, +Facts, +Actions, -Values
            choice/5,                   % +Program, +World, +Parameters, +Facts, -Text
            best/5,                     % +Program, +World, +Parameters, +Facts, -Actions
            answer/6,                   % +Program, +World, +Parameters, +Facts, +Visited, -Actions
            explanation/6,              % +Program, +World, +Parameters, +Facts, +Action, -Texts
            verdicts/5                  % +Program, +World, +Parameters, +Facts, -Verdicts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../runtime/choice', [best_actions/3, choose/3, action_value/3]).
:- use_module('../runtime/explanation', [defeat/4, preferences/3, reasons/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/declarations', [declaration/3, defines/2]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/standalone', [best_action/3, best_action/4]).
:- use_module('../runtime/state', [forget_derived/1]).
:- use_module('../runtime/world', [current_state/2]).
:- use_module(serve, [optimised/1, text_term/2, quoted/2]).
:- use_module(worlds, [enter/3]).

/** <module> Learned programs, as Python calls them

A Program is a module that holds the same clauses as a saved `policy.pl`, so
Python and plain Prolog choose alike.
*/

:- dynamic installed/2.                 % Program, the Head of one of its predicates

%!  install(+Program, +World, +Text, -Nothing) is det.
%   Replace the clauses of Program by those in Text.

install(Program, World, Text, '') :-
    set_module(Program:base(World)),
    forall(( Head = '$method'(_) ; retract(installed(Program, Head)) ), retractall(Program:Head)),
    forget_derived(World),
    setup_call_cleanup(open_string(Text, In), optimised(read_clauses(In, Program)), close(In)),
    forall(( defines(World, fluent(_)),                 % a set of examples has no declarations
             declaration(World, Kind, Declared), Kind \== action, functor(Declared, Name, Arity),
             functor(Head, Name, Arity), '$c_current_predicate'(_, Program:Head),
             \+ predicate_property(Program:Head, implementation_module(World))
           ),
           fault(mention(World:Head), "this kind of policy needs the name ~q; choose another",
                 [Name/Arity])).

read_clauses(In, Program) :-
    read_term(In, Term, []),
    (   Term == end_of_file
    ->  true
    ;   (   Term = (:- Directive)
        ->  call(Program:Directive)
        ;   ( Term = (Call :- _) -> true ; Call = Term ),
            functor(Call, Name, Arity),
            functor(Head, Name, Arity),
            ( installed(Program, Head) -> true ; assertz(installed(Program, Head)) ),
            assertz(Program:Term)
        ),
        read_clauses(In, Program)
    ).

%!  values(+Program, +World, +Parameters, +Facts, +Actions, -Values) is det.
%   The q_value/2 of each of Actions, which is the text of a list.

values(Program, World, Parameters, Facts, ActionsText, Values) :-
    enter(World, Parameters, Facts),
    text_term(ActionsText, Actions),
    guarded(maplist(action_value(Program), Actions, Values)).

%!  choice(+Program, +World, +Parameters, +Facts, -Text) is det.
%   The action that Program takes.

choice(Program, World, Parameters, Facts, Text) :-
    enter(World, Parameters, Facts),
    guarded(choose(Program, World, Action)),
    quoted(Action, Text).

%!  best(+Program, +World, +Parameters, +Facts, -Actions) is det.
%   Actions are those that tie for the choice.

best(Program, World, Parameters, Facts, Actions) :-
    enter(World, Parameters, Facts),
    guarded(best_actions(Program, World, Actions)).

%!  answer(+Program, +World, +Parameters, +Facts, +Visited, -Actions) is det.
%   Actions has what `policy.pl` would answer, or nothing. Visited is `none`, or the text
%   of a list of states.

answer(Program, World, Parameters, Facts, VisitedText, Actions) :-
    enter(World, Parameters, Facts),
    current_state(World, State),
    text_term(VisitedText, Visited),
    (   Visited == none
    ->  findall(Action, best_action(Program, State, Action), Actions)
    ;   findall(Action, best_action(Program, State, Visited, Action), Actions)
    ).

%!  explanation(+Program, +World, +Parameters, +Facts, +Action, -Texts) is det.
%   The reasons for Action.

explanation(Program, World, Parameters, Facts, ActionText, Texts) :-
    enter(World, Parameters, Facts),
    text_term(ActionText, Action),
    guarded(reasons(Program, Action, Reasons)),
    maplist(reason_text, Reasons, Texts).

reason_text(Reason, Text) :-
    numbervars(Reason, 0, _, [singletons(true)]),
    format(string(Text), "~W", [Reason, [quoted(true), numbervars(true)]]).

%!  verdicts(+Program, +World, +Parameters, +Facts, -Verdicts) is det.
%   Verdicts has a [Text, Reasons, Cause] for each legal action, the most preferred first.
%   The first Cause is `chosen`.

verdicts(Program, World, Parameters, Facts, Verdicts) :-
    enter(World, Parameters, Facts),
    guarded(preferences(Program, World, [Best|Others])),
    findall([Text, Reasons, Cause],
            ( member(Action, [Best|Others]),
              quoted(Action, Text),
              guarded(reasons(Program, Action, Reasons)),
              ( Action == Best -> Cause = chosen ; guarded(defeat(Program, Best, Action, Cause)) )
            ),
            Verdicts).
