:- module(rrl_guard,
          [ guarded/1,                  % :Goal
            message_text/2              % +Term, -Text
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(dependencies, [module_program/2]).
:- use_module(faults, [fault/3]).

/** <module> Running a user's code: limits, and errors that say where

An exceeded limit is an error, never a failure.
*/

:- meta_predicate guarded(0).
:- create_prolog_flag(rrl_inference_limit, 50_000_000, [keep(true)]).

%!  guarded(:Goal) is semidet.
%   Run Goal once, within the flag `rrl_inference_limit`. An error is thrown
%   again as a fault, at the user's clause that was running.

guarded(Goal) :-
    current_prolog_flag(rrl_inference_limit, Limit),
    nb_setval(rrl_running, none),
    statistics(inferences, Before),
    catch(call_with_inference_limit(Goal, Limit, Result), Error, explain(Error)),
    !,
    statistics(inferences, After),
    % The count also exposes a limit that was swallowed on its way up.
    (   Result \== inference_limit_exceeded,
        After - Before =< Limit
    ->  true
    ;   running(Place, Name),
        fault(Place, "~w did not finish within ~D inferences: is there an endless loop?",
              [Name, Limit])
    ).

explain(error(rrl(Where, Message), Context)) :-
    !,
    throw(error(rrl(Where, Message), Context)).
explain(error(existence_error(procedure, Module:Name/Arity), _)) :-
    !,
    functor(Head, Name, Arity),
    (   dwim_predicate(Module:Head, Module:Similar),
        functor(Similar, OtherName, OtherArity)
    ->  format(string(Hint), " (did you mean ~q?)", [OtherName/OtherArity])
    ;   Hint = ""
    ),
    fault(mention(Module:Head), "~q is neither defined nor declared as a fluent~w",
          [Name/Arity, Hint]).
explain(error(resource_error(_), Overflow)) :-
    is_dict(Overflow),
    !,
    (   member(Key, [cycle, non_terminating, stack]),
        get_dict(Key, Overflow, Frames),
        member(frame(_, Module:Goal, _), Frames),
        module_program(Module, _)
    ->  functor(Goal, Name0, Arity),
        functor(Head, Name0, Arity),
        Place = head(Module:Head),
        Name = Name0/Arity
    ;   running(Place, Name)
    ),
    fault(Place, "~w ran out of stack: is there an endless recursion?", [Name]).
explain(Error) :-
    running(Place, Name),
    message_text(Error, Text),
    (   Place == []
    ->  culprit(Error, Mention),
        fault(Mention, "~w", [Text])
    ;   fault(Place, "in ~w: ~w", [Name, Text])
    ).

% A clause's last call leaves no frame, so look for a clause that makes that call.
culprit(Error, Place) :-
    (   subsumes_term(error(_, context(_:_/_, _)), Error),
        Error = error(_, context(_:Name/Arity, _)),
        nb_current(rrl_last_world, World)
    ->  functor(Head, Name, Arity),
        Place = mention(World:Head)
    ;   Place = []
    ).

running(Place, Name) :-
    (   nb_current(rrl_running, Place-Name)
    ->  true
    ;   Place = [],
        Name = 'a goal'
    ).

%!  message_text(+Term, -Text) is det.
%   Text is what print_message/2 would say of Term, with no final newline.

message_text(Term, Text) :-
    '$messages':translate_message(Term, Lines, []),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    (   string_concat(Line, "\n", Printed)
    ->  Text = Line
    ;   Text = Printed
    ).

% The stack is gone by the time that catch/3 sees an error, so look now.
note_running(Frame) :-
    prolog_frame_attribute(Frame, predicate_indicator, Module:Name/Arity),
    module_program(Module, _),
    \+ sub_atom(Name, 0, _, _, $),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, file(_)),
    !,
    (   prolog_frame_attribute(Frame, clause, Clause)
    ->  Place = clause(Clause)
    ;   Place = head(Module:Head)
    ),
    nb_setval(rrl_running, Place-Name/Arity).
note_running(Frame) :-
    prolog_frame_attribute(Frame, parent, Parent),
    note_running(Parent).

:- if(( current_prolog_flag(version, Version), Version >= 90108 )).
:- multifile prolog:prolog_exception_hook/5.
:- dynamic prolog:prolog_exception_hook/5.
prolog:prolog_exception_hook(_, _, Frame, _, _) :- note_running(Frame), fail.
:- else.
:- multifile user:prolog_exception_hook/4.
:- dynamic user:prolog_exception_hook/4.
user:prolog_exception_hook(_, _, Frame, _) :- note_running(Frame), fail.
:- endif.
