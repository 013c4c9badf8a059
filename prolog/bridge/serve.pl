:- module(rrl_serve,
          [ embed/2,                    % +Runtime, -Nothing
            serve/6,                    % +Format, +Module, +Name, +Kinds, +Inputs, -Reply
            load/2,                     % +File, -Nothing
            echo/2,                     % +Term, -Term
            flag/2,                     % +Flag, -Value
            change_flag/3,              % +Flag, +Value, -Nothing
            optimised/1,                % :Goal
            text_term/2,                % +Text, -Term
            quoted/2                    % +Term, -Text
          ]).
:- use_module('../runtime/guard', [message_text/2]).
:- use_module('../runtime/state', [taken_over/0]).

/** <module> The one way in from Python

Python calls serve/6 with a predicate and its inputs. The predicate's last
argument is its result. Nothing is thrown across the boundary: the first
character of a reply says whether the rest is a result or an error.
*/

:- dynamic
    halted/0,
    setting/2.                          % Flag, Value: each thread has its own flags
:- meta_predicate optimised(0).

:- multifile user:message_hook/3.
user:message_hook(cancel_halt(embedded), _, _).

%!  embed(+Runtime, -Nothing) is det.
%   Make this process fit to live inside Python. Runtime is our Prolog folder.

embed(Runtime, '') :-
    assertz(user:file_search_path(rrl, Runtime)),
    set_prolog_gc_thread(false),
    change_flag(debug_on_error, false, _),
    change_flag(stack_limit, 268_435_456, _),
    change_flag(max_integer_size, infinite, _),         % in 9.2.9 a new engine's is 0
    at_halt(( assertz(halted), cancel_halt(embedded) )).

%!  serve(+Format, +Module, +Name, +Kinds, +Inputs, -Reply) is det.
%   Call Module:Name with the arguments of the term Inputs, and one more for its
%   result. Reply is "+" and that result, or "!" and a message. Format is `text`
%   for an atomic result, `lines` for a list, or `term` to write any term. On a line,
%   a string stands as it is, and any other term is quoted.

serve(Format, Module, Name, Kinds, Inputs, Reply) :-
    ( taken_over -> forall(setting(Flag, Value), set_prolog_flag(Flag, Value)) ; true ),
    catch(invoke(Module, Name, Kinds, Inputs, Result), Error, true),
    (   retract(halted)
    ->  retractall(halted),
        Reply = "!a Prolog program called halt, which would end the process"
    ;   nonvar(Error)
    ->  message_text(Error, Message),
        string_concat(!, Message, Reply)
    ;   Format == text
    ->  string_concat(+, Result, Reply)
    ;   Format == lines
    ->  line_parts(Result, Parts),
        atomics_to_string([+|Parts], Reply)
    ;   format(string(Reply), "+~W", [Result, [quoted(true), ignore_ops(true)]])
    ),
    flush_output(user_output),
    sweep.

% Loading a file leaves references to erased clauses in the garbage on the stack. While they are
% there, Prolog collects atoms after every few retracts, in vain, and runs many times slower.
sweep :-
    statistics(agc, Count),
    flag(rrl_atom_collections, Before, Count),
    ( Before =:= Count -> true ; garbage_collect ).

invoke(Module, Name, Kinds, Inputs, Result) :-
    Inputs =.. [_|Given],
    arguments(Given, Kinds, Result, Arguments),
    Goal =.. [Name|Arguments],
    (   call(Module:Goal)
    ->  true
    ;   throw(format("the call to ~w failed", [Module:Name]))
    ).

% Bit I of Kinds is set where input I is the text of a term.
arguments([], _, Result, [Result]).
arguments([Input|Inputs], Kinds, Result, [Argument|Arguments]) :-
    (   Kinds /\ 1 =:= 1
    ->  text_term(Input, Argument)
    ;   string(Input)
    ->  atom_string(Argument, Input)
    ;   Argument = Input
    ),
    Rest is Kinds >> 1,
    arguments(Inputs, Rest, Result, Arguments).

%!  echo(+Term, -Term) is det.
%   The call that does nothing, by which the bridge itself is tested.

echo(Term, Term).

%!  load(+File, -Nothing) is det.
%!  flag(+Flag, -Value) is det.
%!  change_flag(+Flag, +Value, -Nothing) is det.
%   Load one of our own modules; read or set a Prolog flag.

load(File, '') :- use_module(File, []).

flag(Flag, Value) :- current_prolog_flag(Flag, Value).

change_flag(Flag, Value, '') :-
    set_prolog_flag(Flag, Value),
    retractall(setting(Flag, _)),
    assertz(setting(Flag, Value)).

%!  optimised(:Goal) is semidet.
%   Run Goal once; the clauses that it asserts get their arithmetic compiled.

optimised(Goal) :-
    current_prolog_flag(optimise, Before),
    setup_call_cleanup(set_prolog_flag(optimise, true), once(Goal), set_prolog_flag(optimise, Before)).

%!  text_term(+Text, -Term) is det.
%   Read a term that rrl itself wrote.

text_term(Text, Term) :-
    term_to_atom(Term, Text).

%!  quoted(+Term, -Text) is det.
%   Text is a string that text_term/2 reads back, and that can stand in a list.

quoted(Term, Text) :-
    format(string(Text), "~W", [Term, [quoted(true), priority(999)]]).

% Strings are joined as they are, since a stream would take them a character at a time.
line_parts([], []).
line_parts([Term|Terms], Parts) :-
    (   string(Term)
    ->  Parts = [Term, "\n"|More], Rest = Terms
    ;   Parts = [Text|More], with_output_to(string(Text), write_terms([Term|Terms], Rest))
    ),
    line_parts(Rest, More).

write_terms(Terms, Rest) :-
    (   Terms = [Term|Others], \+ string(Term)
    ->  write_term(Term, [quoted(true), priority(999), nl(true)]),
        write_terms(Others, Rest)
    ;   Rest = Terms
    ).
