:- module(rrl_faults,
          [ fault/3,                    % +Place, +Format, +Arguments
            note_origin/3,              % +Source, +First, +Place
            place_text/2                % +Place, -Text
          ]).
:- use_module(library(lists), [min_member/2]).
:- use_module(library(occurs), [sub_term/2]).

/** <module> Mistakes in a user's program, and where they are

A _place_ is one of

  - File:Line
  - clause(Reference)
  - head(Module:Head), the first clause that matches Head
  - mention(Module:Term), the first clause that uses Term's functor
  - a list of places, of which the first that can be found counts
*/

:- dynamic origin/3.                    % Source, its First line from there, File:Line
:- multifile prolog:error_message//1.

prolog:error_message(rrl(Where, Message)) -->
    [ '~w~w'-[Where, Message] ].

%!  fault(+Place, +Format, +Arguments) is erroneous.
%   Throw an error whose message starts with the file and line of Place.

fault(Place, Format, Arguments0) :-
    copy_term(Arguments0, Arguments, _),
    numbervars(Arguments, 0, _, [singletons(true)]),
    format(string(Message), Format, Arguments),
    place_text(Place, Where),
    throw(error(rrl(Where, Message), _)).

%!  note_origin(+Source, +First, +Place) is det.
%   Cite Place for the lines of a generated Source from First on. Note them in order.

note_origin(Source, First, Place) :- asserta(origin(Source, First, Place)).

%!  place_text(+Place, -Text) is det.
%   Text is "FILE:LINE: ", or empty if Place is not in a file.

place_text(Place, Text) :-
    (   place_line(Place, Source, Own)
    ->  (   origin(Source, First, File:Line), First =< Own
        ->  true
        ;   source_path(Source, File), Line = Own
        ),
        format(string(Text), "~w:~d: ", [File, Line])
    ;   Text = ""
    ).

place_line(File:Line, File, Line).
place_line(clause(Reference), File, Line) :-
    clause_property(Reference, file(File)),
    clause_property(Reference, line_count(Line)).
place_line(head(Module:Head), File, Line) :-
    own_clause(Module, Head, _, Reference),
    place_line(clause(Reference), File, Line).
place_line(mention(Module:Term), File, Line) :-
    callable(Term),
    functor(Term, Name, Arity),
    findall(Line0-File0,
            ( own_clause(Module, Head, Body, Reference),
              once(( sub_term(Used, Head-Body),
                     callable(Used),
                     functor(Used, Name, Arity)
                   )),
              place_line(clause(Reference), File0, Line0)
            ),
            Places),
    min_member(Line-File, Places).
place_line([Place|Places], File, Line) :-
    (   place_line(Place, File, Line)
    ;   place_line(Places, File, Line)
    ).

own_clause(Module, Head, Body, Reference) :-
    current_predicate(_, Module:Head),
    predicate_property(Module:Head, implementation_module(Module)),
    \+ predicate_property(Module:Head, foreign),
    clause(Module:Head, Body, Reference).

% Each copy of a program is loaded under the name Path#rrl_N.
source_path(Source, Path) :-
    (   sub_atom(Source, Before, _, _, '#rrl_')
    ->  sub_atom(Source, 0, Before, _, Path)
    ;   Path = Source
    ).
