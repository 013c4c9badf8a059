:- module(rrl_regression,
          [ goal_tests/2,               % +World, -Tests
            regressions/5,              % +World, +Rule, +Links, +OfTests, -Tests
            links/4                     % +World, +Parameters, +Facts, -Links
          ]).
:- use_module(library(apply), [exclude/3, foldl/6, include/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, list_to_set/2, member/2, memberchk/2, nth1/4, select/3]).
:- use_module(library(occurs), [free_of_var/2, sub_term/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(ugraphs), [neighbours/3, vertices_edges_to_ugraph/3]).
:- use_module('../runtime/declarations', [shape/3]).
:- use_module('../runtime/goals', [conjunction/2, conjuncts/2, free/3, used/3]).
:- use_module('../runtime/queries', [in_good_order/4]).
:- use_module('../runtime/schemas', [declared/4, goal_literals/3, is_static/2, schema/5]).
:- use_module(serve, [text_term/2]).
:- use_module(worlds, [enter/3]).

/** <module> Tests that say: this action prepares for that rule

If a rule says when to unload a parcel, and unloading needs the truck to be there,
then the rest of that rule says where to drive. Such a test may be far longer than
any that a blind search could reach. Regressing a rule through an action that gives
it one of its preconditions makes three:

  - `last`: all else that the rule needs holds already
  - `first`: the same, but heedless of the other preconditions that actions change; with and
    without a test that what it gives is still missing
  - `toward`: the action moves along a fixed relation, such as road/2, towards the
    nearest place where it would be `last`

A test comes as [Head, Goals], where Head is an action with a variable for each argument.
*/

%!  goal_tests(+World, -Tests) is det.
%   Where regression begins: a test for each way for an action to meet a goal.

goal_tests(World, Tests) :-
    findall(Test,
            ( goal_literals(World, Goal, Literals),
              member(Literal, Literals),
              schema(World, Action, Needs, Deleted, Added),
              ( Literal = (\+ Fact) -> member(Fact, Added) ; member(Literal, Deleted) ),
              ( is_declared_pattern(World, Goal) -> Goals = [Goal] ; \+ declared(World, _, Goal, _), Goals = Literals ),
              test(World, Action, Needs, Goals, Test)
            ),
            Tests).

is_declared_pattern(World, Goal) :- \+ \+ shape(Goal, World, _).

%!  regressions(+World, +Rule, +Links, +OfTests, -Tests) is det.
%   Rule is the text of a clause, and Tests are its regressions. Links are as from links/4.
%   If OfTests is `true`, what an action gives may also be a fact that the rule tests for.

regressions(World, Rule, Links, OfTests, Tests) :-
    findall(Test, regression(World, Rule, Links, OfTests, Test), Tests).

regression(World, Rule, Links, OfTests, Test) :-
    text_term(Rule, (policy_rule(_, Target) :- Body)),
    conjuncts(Body, Written),
    once(select(legal(Target), Written, Own)),
    \+ ( sub_term(Term, Own), subsumes_term(toward(_, _, _, _, _), Term) ),     % which goes any distance
    schema(World, Target, Needed, _, _),
    partition(is_needed(World, OfTests), Own, More, Tests),
    append(Needed, More, Conditions),
    select(Missing, Conditions, Others),
    schema(World, Action, Needs, Deleted, Added),
    Effects = effects(Needs, Deleted, Added),
    (   gives(Effects, Missing),
        (   Kept = Others, Wanting = []
        ;   include(is_static(World), Others, Kept),
            Kept \== Others,
            ( Wanting = [] ; may_hold_already(Effects, Missing), Wanting = [\+ Missing] )
        ),
        remainder(World, Target, Action-Needs, Effects, Kept, Tests, Rest),
        append(Rest, Wanting, Goals)
    ;   travels(Links, Effects, Missing, Link, From, To, Place),
        remainder(World, Target, Action-Needs-Place, Effects, Others, Tests, Rest),
        \+ free_of_var(Place, Rest),
        term_variables(Action-Needs, Bound),
        exclude(==(Place), Bound, Known),
        in_good_order(World, Rest, Known, Ordered),
        conjunction(Ordered, Wanted),
        Goals = [toward(Link, From, To, Place, Wanted)]
    ),
    Goals \= [\+ _],                    % what it negates is a candidate already
    test(World, Action, Needs, Goals, Test).

is_needed(World, true, Goal) :- declared(World, fluent, Goal, _), \+ is_static(World, Goal).

% What the action needs is added only where it binds a variable of Goals.
test(World, Action, Needs, Goals, [Head, Ordered]) :-
    term_variables(Action, Own),
    free(Goals, Own, Open),
    include(binds_any(World, Open), Needs, Binders),
    general(Action, Head, Equalities),
    append([Equalities, Binders, Goals], All),
    list_to_set(All, Set),
    Set \== [],
    term_variables(Head, Arguments),
    in_good_order(World, Set, Arguments, Ordered).

binds_any(World, Variables, Goal) :- binds(World, Goal), used(Variables, Goal, [_|_]).

binds(World, Goal) :- declared(World, _, Goal, _).

% Leaving a place in order to be able to go there prepares for nothing.
gives(effects(_, Deleted, Added), \+ Fact) :- !, \+ memberchk(Fact, Added), member(Fact, Deleted).
gives(effects(_, _, Added), Fact) :- member(Fact, Added).

% Unless it moves something, an action may give what is there already.
may_hold_already(effects(Needs, Deleted, _), Fact) :-
    Fact \= (\+ _),
    \+ identical(\+ Fact, Needs),
    \+ ( member(Lost, Deleted), identical(Lost, Needs), same_functor(Lost, Fact) ).

% What is left to test: the action spoils none of it, and binds all that it reads.
remainder(World, Target, Bound, Effects, Conditions, Tests, Goals) :-
    append(Conditions, Tests, All),
    \+ ( member(Goal, Conditions), spoils(Effects, Goal) ),
    exclude(ensures(Effects), All, Open),
    exclude(is_implied_type(World, Bound-Open), Open, Goals),
    include(is_generator(World), Goals, Binders),
    term_variables(Target, Arguments),
    forall(member(Argument, Arguments),
           ( free_of_var(Argument, Goals) ; \+ free_of_var(Argument, Bound-Binders) )).

is_generator(World, Goal) :- binds(World, Goal), in_good_order(World, [Goal], [], _).

is_implied_type(World, Bound-Goals, Goal) :-
    Goal =.. [Type, Object],
    Declared =.. [Type, term],
    World:fluent(Declared),
    exclude(==(Goal), Goals, Others),
    include(is_generator(World), Others, Binders),
    \+ free_of_var(Object, Bound-Binders).

spoils(effects(_, _, Added), \+ Fact) :- !, identical(Fact, Added).
spoils(effects(_, Deleted, Added), Fact) :- identical(Fact, Deleted), \+ identical(Fact, Added).

ensures(effects(Needs, _, _), Goal) :- identical(Goal, Needs), !.
ensures(effects(_, Deleted, _), \+ Fact) :- !, identical(Fact, Deleted).
ensures(effects(_, _, Added), Fact) :- identical(Fact, Added).

identical(Term, Terms) :- member(Other, Terms), Other == Term, !.

% The action changes one argument of a fact from From to To, where Link(From, To) holds.
travels(Links, effects(Needs, Deleted, Added), Missing, Link, From, To, Place) :-
    edge(Links, Needs, Link, From, To),
    \+ ( atom(Link), edge(Links, Needs, Narrower, Start, End), compound(Narrower), Start-End == From-To ),
    member(Old, Deleted),
    member(New, Added),
    Old =.. [Name|OldArguments],
    New =.. [Name|NewArguments],
    nth1(N, OldArguments, Left, Same),
    nth1(N, NewArguments, Reached, AlsoSame),
    Left-Reached-Same == From-To-AlsoSame,
    nth1(N, Arguments, Place, Same),
    Missing =.. [Name|Arguments],
    var(Place).

% A relation may have an argument before the two places, as can_traverse(Rover, From, To) has.
edge(Links, Needs, Link, From, To) :-
    member(Edge, Needs),
    Edge =.. [Name|Arguments],
    memberchk(Name, Links),
    append(Owner, [From, To], Arguments),
    Link =.. [Name|Owner].

%!  links(+World, +Parameters, +Facts, -Links) is det.
%   Links name the static relations of a state that toward/5 is of use on. Where every path
%   has a short cut, as for above/2, it says nothing new, and is slow.

links(World, Parameters, Facts, Links) :-
    enter(World, Parameters, Facts),
    findall(Name, ( \+ shape(toward(_, _, _, _, _), World, _),
                    World:fluent(Declared), is_static(World, Declared), functor(Declared, Name, Arity),
                    member(Arity-Owner, [2-[], 3-[_]]), Link =.. [Name|Owner],
                    has_detours(World, Link) ), Links).

has_detours(World, Link) :-
    bagof(A-B, call(World:Link, A, B), Edges),
    vertices_edges_to_ugraph([], Edges, Graph),
    member(Start-Near, Graph),
    member(Middle, Near),
    neighbours(Middle, Graph, Far),
    ord_subtract(Far, Near, Beyond),
    member(End, Beyond),
    End \== Start,
    !.

% Unifying may have made an argument a constant, or the same as another.
general(Action, Head, Equalities) :-
    Action =.. [Name|Arguments],
    foldl(general_argument, Arguments, Variables, Found, [], _),
    exclude(==(true), Found, Equalities),
    Head =.. [Name|Variables].

general_argument(Argument, Variable, Equality, Seen, [Argument|Seen]) :-
    (   var(Argument), \+ identical(Argument, Seen)
    ->  Variable = Argument, Equality = true
    ;   Equality = (Variable == Argument)
    ).
