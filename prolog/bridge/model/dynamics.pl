:- module(rrl_dynamics,
          [ vocabulary/2,               % +World, -Modes
            judge/7,                    % +Model, +World, +Parameters, +Facts, +Action, +After, -Verdict
            examples/8,                 % +Model, +World, +Parameters, +Facts, +Action, +After, +Names, -Examples
            widest/2,                   % +Shapes, -Kept
            chances/7,                  % +Model, +World, +Parameters, +Facts, +Action, +Fact, -Chances
            visits/6                    % +Model, +World, +Parameters, +Facts, +Action, -Counts
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_subtract/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../runtime/declarations', [declaration/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/model', [model_value/4, suspects/5, changes/5, next_chance/4]).
:- use_module('../../runtime/model_objects', [objects/2, well_typed/4, form/4]).
:- use_module('../../runtime/world', [current_state/2]).
:- use_module('../bias', [declared_mode/4, identity/2]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).

/** <module> Learning and asking a model, as Python does

A learned model also has model_reach/1: the _shapes_ of the changes seen so far,
such as after(move(A, _), on(A, _)). Only facts of those shapes are learned from
or visited. States, actions and facts arrive as text.
*/

%!  vocabulary(+World, -Modes) is det.
%   Modes lists those of the actions, of each after(Action, Fact), and of the tests; then
%   the names that identity/2 gives.

vocabulary(World, [Actions, Subjects, Tests, Identities]) :-
    findall(Name, identity(World, Name), Identities),
    findall(Mode, ( declaration(World, action, Action), declared_mode(World, head, Action, Mode) ), Actions),
    findall(Mode, ( declaration(World, fluent, Fact),
                    declaration(World, action, Action),
                    declared_mode(World, head, after(Action, Fact), Mode)
                  ), Subjects),
    findall(Mode, ( member(Kind, [fluent, background]),
                    declaration(World, Kind, Test),
                    declared_mode(World, test, Test, Mode)
                  ), Tests).

%!  judge(+Model, +World, +Parameters, +Facts, +Action, +After, -Verdict) is det.
%   Verdict is [Acts, Reward, End, Predicates, Likely, Shapes]. The first three are
%   what Model expects of a real transition, and Likely is 1 if it finds any change
%   likely. If Action did act, Predicates has [Name, Right, Sure, Sayable], each 0
%   or 1, for each that changed or might have, and Shapes those that Model lacks.

judge(Model, World, Parameters, Facts, ActionText, After, [Acts, Reward, End, Predicates, Likely, Shapes]) :-
    transition(World, Parameters, Facts, ActionText, After, Action, Real, Objects),
    guarded(( model_value(Model, model_acts, Action, Acts),
              model_value(Model, model_reward, Action, Earned),
              changes(Model, World, Objects, Action, Changes)
            )),
    truth(( member(_-Chance, Changes), Chance > 0.5, Acts > 0.5 ), Likely),
    findall(Name, ( Real \== [], ( member(Change, Real) ; member(Change-_, Changes) ), named(Change, Name) ), Names0),
    sort(Names0, Names),
    maplist(verdict(World, Objects, Action, Real, Changes), Names, Predicates),
    findall(Shape, ( member(Change, Real), new_shape(Model, World, Action, Change, Shape) ), Shapes),
    enter(World, Parameters, After),
    guarded(( model_value(Model, model_bonus, Action, Bonus),
              model_value(Model, model_end, state, End)
            )),
    Reward is Earned + Bonus.

transition(World, Parameters, FactsText, ActionText, AfterText, Action, Real, Objects) :-
    enter(World, Parameters, FactsText),
    text_term(ActionText, Action),
    text_term(AfterText, After),
    current_state(World, Facts),
    ord_subtract(After, Facts, Gained),
    ord_subtract(Facts, After, Lost),
    findall(Change, ( member(F, Gained), Change = gain(F) ; member(F, Lost), Change = lose(F) ), Real),
    guarded(objects(World, Objects)).

verdict(World, Objects, Action, Real, Changes, Name, [Name, Right, Sure, Sayable]) :-
    findall(Change, ( member(Change, Real), named(Change, Name) ), Happened),
    findall(Change, ( member(Change-Chance, Changes), Chance > 0.5, named(Change, Name) ), Expected),
    truth(Happened == Expected, Right),
    truth(\+ ( member(Change-Chance, Changes), Chance < 1, named(Change, Name) ), Sure),
    truth(forall(member(gain(Fact), Happened), well_typed(World, Objects, Action, Fact)), Sayable).

:- meta_predicate truth(0, -).
truth(Goal, Bit) :- ( \+ Goal -> Bit = 0 ; Bit = 1 ).

named(Change, Name) :-
    arg(1, Change, Fact),
    functor(Fact, Functor, Arity),
    atomic_list_concat([Functor, /, Arity], Name).

% An argument that the fact shares with the action stays tied to it.
new_shape(Model, World, Action, Change, Text) :-
    arg(1, Change, Fact),
    \+ Model:model_reach(after(Action, Fact)),
    lifted(World, action, Action, AnyAction, Given),
    lifted(World, fluent, Fact, AnyFact, Arguments),
    maplist(tie(Given), Arguments),
    shape_text(after(AnyAction, AnyFact), Text).

% Pairs has Object-Variable for each argument of Term, whose Pattern has the variables.
lifted(World, Kind, Term, Pattern, Pairs) :-
    form(World, Kind, Pattern, Slots),
    copy_term(Pattern-Slots, Term-Filled),
    !,
    maplist(paired, Filled, Slots, Pairs).

paired(_-Object, _-Variable, Object-Variable).

tie(Given, Pair) :- ( memberchk(Pair, Given) -> true ; true ).

shape_text(Shape, Text) :-
    numbervars(Shape, 0, _, [singletons(true)]),
    format(atom(Text), "~W", [Shape, [quoted(true), numbervars(true)]]).

%!  widest(+Shapes, -Kept) is det.
%   Kept are the Shapes, as text, that no other includes.

widest(Texts, Kept) :-
    sort(Texts, Set),
    findall(Text, ( member(Text, Set),
                    text_term(Text, Shape),
                    \+ ( member(Other, Set), Other \== Text,
                         text_term(Other, Wider), subsumes_term(Wider, Shape)
                       )
                  ), Kept).

%!  examples(+Model, +World, +Parameters, +Facts, +Action, +After, +Names, -Examples) is det.
%   Examples has two items for each fact of these predicates within Action's reach: its
%   subject, and 1 if it holds next or else 0. Of the facts that did not change, it
%   has at most 200 of each shape.

examples(Model, World, Parameters, Facts, ActionText, After, Names, Examples) :-
    transition(World, Parameters, Facts, ActionText, After, Action, Real, Objects),
    findall(Fact, ( Model:model_reach(after(Action, Fact)),
                    limit(200, ( World:Fact ; well_typed(World, Objects, Action, Fact) ))
                  ; member(Change, Real),
                    arg(1, Change, Fact)
                  ), Found),
    sort(Found, Reached),
    text_term(After, Next),
    findall(Item, ( member(Fact, Reached), named(the(Fact), Name), memberchk(Name, Names),
                    truth(ord_memberchk(Fact, Next), Holds),
                    member(Item, [after(Action, Fact), Holds])
                  ), Examples).

%!  chances(+Model, +World, +Parameters, +Facts, +Action, +Fact, -Chances) is det.
%   Chances has two items for each answer of next_chance/4: the fact, and its chance.

chances(Model, World, Parameters, FactsText, ActionText, FactText, Chances) :-
    enter(World, Parameters, FactsText),
    maplist(text_term, [FactsText, ActionText, FactText], [Facts, Action, Fact]),
    findall(Item, ( next_chance(Model:Facts, Action, Fact, Chance), member(Item, [Fact, Chance]) ), Chances).

%!  visits(+Model, +World, +Parameters, +Facts, +Action, -Counts) is det.
%   Counts are of all the ground facts, and of those that sampling Action visits.

visits(Model, World, Parameters, Facts, ActionText, [All, Visited]) :-
    enter(World, Parameters, Facts),
    text_term(ActionText, Action),
    guarded(( objects(World, Objects),
              setof(Fact, well_typed(World, Objects, Action, Fact), Ground),
              suspects(Model, World, Objects, Action, Suspects)
            )),
    length(Ground, All),
    length(Suspects, Visited).
