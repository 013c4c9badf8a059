:- module(rrl_ace,
          [ read_task/7,                % +File, +Text, +File, +Text, +File, +Text, -Task
            read_new/6                  % +Trained, +File, +Text, +File, +Text, -Examples
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module('../../runtime/dependencies', [program_files/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/source', [load_program/4, program_module/1]).
:- use_module(ace_examples, [load_examples/7]).
:- use_module(ace_modes, [modes/6, root_mode/6]).
:- use_module(ace_settings, [options/4, target/4]).
:- use_module('../reading', [read_terms/4]).

/** <module> The files of ACE, the original system for TILDE, as Python calls for them

The background (.bg) is a program, and is loaded. The settings (.s) and the
examples (.kb) are read as terms. An example crosses as the strings
[Name, State, Subject, Value].
*/

:- dynamic trained/3.                   % Module, Target, Schema

%!  read_task(+SettingsFile, +Settings, +BackgroundFile, +Background, +ExamplesFile,
%!            +Examples, -Task) is det.
%   Task is [Module, Kind, Root, Modes, Options, Examples, Preamble, Files, Notes]. Preamble
%   is Prolog text that declares the data's predicates, and has the facts that all examples
%   share. Files are those that the background loads.

read_task(SettingsFile, Settings, BackgroundFile, Background, ExamplesFile, Text,
          [Module, Kind, Root, Modes, Options, Rows, Preamble, Files, Notes]) :-
    program_module(Module),
    load_program(Module, BackgroundFile, Background, Warnings),
    program_files(Module, Files),
    read_terms(SettingsFile, Settings, Module, Terms),
    forall(( member(Term-Line, Terms), \+ callable(Term) ),
           fault(SettingsFile:Line, "~p is not a setting", [Term])),
    options(SettingsFile, Terms, Options, Ignored),
    target(SettingsFile, Terms, Target, Head),
    Target = target(_, _, _, Values),
    functor(Values, Kind, _),
    read_terms(ExamplesFile, Text, Module, Facts),
    load_examples(Module, Target, ExamplesFile, Facts, Schema, Examples, Strays),
    findall(State, member(example(_, State, _, _), Examples), Repeated),
    sort(Repeated, States),
    modes(Module-States, Target, SettingsFile, Terms, Modes, Hidden),
    root_mode(Module, Target, Head, SettingsFile, Terms, Root),
    assertz(trained(Module, Target, Schema)),
    maplist(row, Examples, Rows),
    with_output_to(string(Preamble), write_preamble(Schema)),
    append([Warnings, Ignored, Hidden, Strays], Notes).

%!  read_new(+Trained, +BackgroundFile, +Background, +File, +Text, -Result) is det.
%   Result is [Module, Examples], for examples like those of the module Trained.

read_new(Trained, BackgroundFile, Background, File, Text, [Module, Rows]) :-
    trained(Trained, Target, Schema),
    program_module(Module),
    load_program(Module, BackgroundFile, Background, _),
    read_terms(File, Text, Module, Facts),
    load_examples(Module, Target, File, Facts, Schema, Examples, _),
    maplist(row, Examples, Rows).

row(example(Name, State, Subject, Value), Row) :-
    maplist(text, [Name, State, Subject, Value], Row).

text(Term, Text) :-
    format(string(Text), "~W", [Term, [quoted(true), ignore_ops(true)]]).

write_preamble(schema(_, Predicates, _, Shared)) :-
    forall(member(Name/Arity, Predicates), format(":- dynamic((~q)/~d).~n", [Name, Arity])),
    forall(member(Fact, Shared),
           write_term(Fact, [quoted(true), ignore_ops(true), fullstop(true), nl(true)])).
