:- module(rrl_network,
          [ parents/6                   % +Model, +World, +Parameters, +Facts, +Action, -Nodes
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/model', [model_value/4]).
:- use_module('../../runtime/model_objects', [objects/2, well_typed/4]).
:- use_module('../../runtime/world', [current_state/2]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).

/** <module> A model's network, grounded for one action
*/

%!  parents(+Model, +World, +Parameters, +Facts, +Action, -Nodes) is det.
%   Nodes is [Acts, Causes, Reached, Others]: the chance that Action acts and the
%   parents of that; [Fact, Holds, Parents] for each fact within its reach; and the
%   other facts of the state. A parent is [Test, Holds], for a test that may be asked.

parents(Model, World, Parameters, Facts, ActionText, Nodes) :-
    enter(World, Parameters, Facts),
    text_term(ActionText, Action),
    guarded(nodes(Model, World, Action, Nodes)).

nodes(Model, World, Action, [Acts, Causes, Reached, Others]) :-
    model_value(Model, model_acts, Action, Acts),
    tests(Model, model_acts(Action, _), Causes),
    objects(World, Objects),
    findall(Fact, ( Model:model_reach(after(Action, Fact)), well_typed(World, Objects, Action, Fact) ), Found),
    sort(Found, InReach),
    findall([Text, Holds, Parents],
            ( member(Fact, InReach),
              text(Fact, Text),
              holds(World:Fact, Holds),
              tests(Model, model_fact(after(Action, Fact), _), Parents)
            ),
            Reached),
    current_state(World, State),
    findall(Text, ( member(Fact, State), \+ memberchk(Fact, InReach), text(Fact, Text) ), Others).

tests(Model, Head, Parents) :-
    findall([Text, Holds],
            ( once(clause(Model:Head, Body)),
              asked(Body, Test),
              holds(Model:Test, Holds),
              text(Test, Text)
            ),
            Found),
    sort(Found, Parents).

holds(Goal, Holds) :- ( \+ Goal -> Holds = 0 ; Holds = 1 ).

% Grounding settles an equality, so only one of its branches is left.
asked((If -> Then ; Else), Test) :-
    (   If = (X == Y), ground(X-Y)
    ->  ( X == Y -> asked(Then, Test) ; asked(Else, Test) )
    ;   ( Test = If ; asked(Then, Test) ; asked(Else, Test) )
    ).

text(Term, Text) :-
    copy_term(Term, Copy),
    numbervars(Copy, 23, _, [singletons(true)]),
    format(atom(Text), "~W", [Copy, [quoted(true), numbervars(true)]]).
