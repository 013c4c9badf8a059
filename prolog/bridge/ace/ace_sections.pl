:- module(rrl_ace_sections,
          [ sections/4                  % +Terms, +File, -Models, -Common
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [append/3, member/2, memberchk/2]).
:- use_module('../../runtime/faults', [fault/3]).

/** <module> The layout of a .kb file

In _model format_, the facts between begin(model(Name)) and end(model(Name)) are one
example. In _key format_, all facts hold together, and a key tells examples apart.
*/

%!  sections(+Terms, +File, -Models, -Common) is det.
%   Terms and Common are lists of Fact-Line. Models has a model(Name, Line, Facts) for
%   each model, and is empty in key format. Common holds in every example.

sections(Terms, File, Models, Common) :-
    forall(member(Fact-Line, Terms), must_be_fact(Fact, File:Line)),
    (   memberchk(begin(model(_))-_, Terms)
    ->  models(Terms, File, Models, Common),
        must_be_distinct(Models, File)
    ;   Models = [],
        exclude(background_mark, Terms, Common)
    ).

must_be_fact(Fact, Place) :-
    (   ( \+ callable(Fact) ; program(Fact) )
    ->  fault(Place, "a .kb file holds only facts; rules and directives go in the .bg file", [])
    ;   ground(Fact)
    ->  true
    ;   fault(Place, "~p has a variable in it; names start with a small letter", [Fact])
    ).

program((_ :- _)).
program((:- _)).
program((?- _)).
program((_ --> _)).
program((_ => _)).
program(_:_).
program([_|_]).
program(Term) :- compound(Term), compound_name_arity(Term, _, 0).

background_mark(begin(background)-_).
background_mark(end(background)-_).

models([], _, [], []).
models([Fact-Line|Facts], File, Models0, Common0) :-
    (   Fact = begin(model(Name))
    ->  section(Facts, model(Name), File:Line, Inside, Rest),
        Models0 = [model(Name, Line, Inside)|Models],
        Common0 = Common
    ;   Fact = begin(background)
    ->  section(Facts, background, File:Line, Inside, Rest),
        Models0 = Models,
        append(Inside, Common, Common0)
    ;   fault(File:Line, "~p is outside every begin(model(Name)) ... end(model(Name))", [Fact])
    ),
    models(Rest, File, Models, Common).

section([], Section, Start, _, _) :-
    fault(Start, "begin(~p) has no end(~p)", [Section, Section]).
section([Fact-Line|Facts], Section, File:First, Inside, Rest) :-
    (   Fact = end(Section)
    ->  Inside = [],
        Rest = Facts
    ;   ( Fact = begin(model(_)) ; Fact = end(model(_)) )
    ->  fault(File:Line, "~p comes before the end of ~p, which began on line ~d",
              [Fact, Section, First])
    ;   Inside = [Fact-Line|More],
        section(Facts, Section, File:First, More, Rest)
    ).

must_be_distinct(Models, File) :-
    msort(Models, Sorted),
    (   append(_, [model(Name, First, _), model(Name, Line, _)|_], Sorted)
    ->  fault(File:Line, "there is already a model(~p), on line ~d", [Name, First])
    ;   true
    ).
