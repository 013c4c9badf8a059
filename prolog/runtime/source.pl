:- module(rrl_source,
          [ program_module/1,           % -Module
            load_program/4              % +Module, +File, +Text, -Warnings
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(dependencies, [load_text/4, note_program/2]).
:- use_module(dialect, []).
:- use_module(faults, [fault/3, place_text/2]).
:- use_module(guard, [guarded/1, message_text/2]).

/** <module> Loading a user's program

consult/1 only prints errors, and shares one copy of a file. Here an error is
thrown, and each load gets a module of its own.
*/

:- thread_local loading/0, heard/3.
:- multifile user:message_hook/3.

user:message_hook(Term, Kind, _) :-
    loading,
    memberchk(Kind, [error, warning]),
    message_place(Term, Message, Place),
    (   bias_singletons(Term)
    ->  true
    ;   failed_directive(Term)
    ->  assertz(heard(error, Place, Message))
    ;   assertz(heard(Kind, Place, Message))
    ).

% By ACE's convention a bias names all its variables.
bias_singletons(singletons(Clause, _)) :-
    ( Clause = (Head :- _) -> true ; Head = Clause ),
    memberchk(Head, [rmode(_), lookahead(_, _), root(_)]).

failed_directive(goal_failed(_, _)).
failed_directive(initialization_failure(_, _)).

message_place(error(syntax_error(What), Context), error(syntax_error(What), _), File:Line) :-
    nonvar(Context),
    (   Context = file(File, Line, _, _)
    ;   Context = stream(Stream, Line, _, _),
        stream_property(Stream, file_name(File))
    ),
    !.
message_place(initialization_error(_, Error, File:Line), Error, File:Line) :- !.
message_place(Term, Term, File:Line) :- source_location(File, Line), !.
message_place(Term, Term, []).

%!  program_module(-Module) is det.
%   Module is new, and sees nothing of `user` or of other programs.

program_module(Module) :-
    flag(rrl_programs, N, N + 1),
    atom_concat(rrl_, N, Module),
    set_module(Module:base(rrl_dialect)).

%!  load_program(+Module, +File, +Text, -Warnings) is det.
%   Load Text, the content of File, into Module. Warnings are strings.
%   @error The first error in the file, with its line.

load_program(Module, File, Text, Warnings) :-
    findall(Flag-Value, (shared_flag(Flag), current_prolog_flag(Flag, Value)), Flags),
    note_program(Module, File),
    retractall(heard(_, _, _)),
    setup_call_cleanup(assertz(loading), guarded(load_main(Module, File, Text)), retractall(loading)),
    restore_flags(Flags, File),
    (   heard(error, Place, Error)
    ->  message_text(Error, Cause),
        fault(Place, "~w", [Cause])
    ;   findall(Warning, heard_warning(Warning), Warnings)
    ).

load_main(Module, File, Text) :-
    atomic_list_concat([File, #, Module], Source),
    nb_setval(rrl_main_source, Source),
    current_prolog_flag(encoding, Encoding),
    (   style_check(?(discontiguous))
    ->  Style = +(discontiguous)
    ;   Style = -(discontiguous)
    ),
    setup_call_cleanup(( style_check(-(discontiguous)), set_prolog_flag(encoding, utf8) ),
                       load_text(Module, File, Text, [optimise(true)]),
                       ( style_check(Style), set_prolog_flag(encoding, Encoding) )).

heard_warning(Warning) :-
    heard(warning, Place, Term),
    place_text(Place, Where),
    message_text(Term, Cause),
    string_concat(Where, Cause, Warning).

% These outlive the file that sets them, and would change every other program.
shared_flag(Flag) :-
    member(Flag, [ prefer_rationals, iso, occurs_check, autoload, float_overflow,
                   float_zero_div, float_undefined, float_rounding, float_format ]).

restore_flags(Flags, File) :-
    findall(Flag, ( member(Flag-Value, Flags),
                    \+ current_prolog_flag(Flag, Value),
                    set_prolog_flag(Flag, Value)
                  ), Changed),
    (   Changed = [First|_]
    ->  fault([], "~w: the flag ~w is shared by all programs, and may not be set", [File, First])
    ;   true
    ).
