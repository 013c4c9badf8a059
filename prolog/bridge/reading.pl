:- module(rrl_reading,
          [ read_data_term/5,           % +In, +File, +Options, -Term, -Line
            read_terms/4,               % +File, +Text, +Module, -Terms
            read_typed/3                % +Text, +Module, -Term
          ]).
:- use_module(library(lists), [memberchk/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/guard', [message_text/2]).
:- use_module('../runtime/limits', [shallow/1]).

/** <module> Reading users' data as terms, none of which is called
*/

%!  read_data_term(+In, +File, +Options, -Term, -Line) is det.
%   Read the next Term, with these Options of read_term/3. With commas(flat), the commas
%   at its top do not count as nesting.
%   @error A term that cannot be read, with its line in File.

read_data_term(In, File, Options, Term, Line) :-
    % Asking for the quasi quotations keeps their parsers from being called.
    catch(read_term(In, Term, [term_position(Position), quasi_quotations(_)|Options]),
          error(Error, Context),
          unreadable(File, In, Error, Context)),
    stream_position_data(line_count, Position, Line),
    ( memberchk(commas(flat), Options), nonvar(Term) -> comma_list(Term, Parts) ; Parts = Term ),
    ( shallow(Parts) -> true ; fault(File:Line, "this term is nested more than 500 deep", []) ).

unreadable(File, In, Error, Context) :-
    (   subsumes_term(stream(_, _, _, _), Context), arg(2, Context, Line), Line > 0
    ->  true
    ;   line_count(In, Line)
    ),
    (   Error = resource_error(_)
    ->  Cause = "this term is too large to read"
    ;   Error = syntax_error(What), functor(What, Kind, _), sub_atom(Kind, 0, _, _, end_of_file)
    ->  Cause = "Syntax error: the text is cut off in the middle of a term"
    ;   message_text(error(Error, _), Cause)
    ),
    fault(File:Line, "~w", [Cause]).

%!  read_terms(+File, +Text, +Module, -Terms) is det.
%   Terms has a Term-Line for each term in Text.

read_terms(File, Text, Module, Terms) :-
    text_terms(File, Text, [module(Module)], Terms).

text_terms(File, Text, Options, Terms) :-
    setup_call_cleanup(open_string(Text, In), terms(In, File, Options, Terms), close(In)).

terms(In, File, Options, Terms) :-
    read_data_term(In, File, Options, Term, Line),
    (   Term \== end_of_file
    ->  Terms = [Term-Line|Rest],
        terms(In, File, Options, Rest)
    ;   at_end_of_stream(In)
    ->  Terms = []
    ;   terms(In, File, Options, Terms)
    ).

%!  read_typed(+Text, +Module, -Term) is det.
%   Text is one term, as a user types it, with or without a full stop. No text is [].

read_typed('', _, []) :- !.
read_typed(Text, Module, Term) :-
    ( sub_string(Text, _, 1, 0, ".") -> Closed = Text ; string_concat(Text, "\n.", Closed) ),
    catch(text_terms(input, Closed, [module(Module), commas(flat)], Terms), error(rrl(_, Cause), _),
          fault([], "cannot read `~w`: ~w", [Text, Cause])),
    (   Terms = [Term-_]
    ->  true
    ;   fault([], "write one term, with commas between facts and no full stop inside it", [])
    ).
