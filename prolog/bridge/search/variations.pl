:- module(rrl_variations,
          [ variation/6,                % +World, +Parameters, +Facts, +Seed, +Steps, -Reply
            fewer_goals/6,              % +World, +Parameters, +Facts, +Seed, +Count, -Text
            fewer_objects/6             % +World, +Parameters, +Facts, +Seed, +Count, -Text
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(random), [random_permutation/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../../runtime/schemas', [declared/4, goal_literals/3, is_static/2]).
:- use_module('../../runtime/state', [current_state/2, flip_facts/2]).
:- use_module('../../runtime/world', [draw_effect/4, legal_actions/2]).
:- use_module('../clauses', [named_atoms/2]).
:- use_module('../serve', [quoted/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(episodes, [episode/8]).
:- use_module(views, [quickly/2]).

/** <module> New starts from a given one, in a STRIPS world
*/

%!  variation(+World, +Parameters, +Facts, +Seed, +Steps, -Reply) is det.
%   Take up to Steps random steps that can be undone, and then shuffle the objects' names,
%   so that ties break anew. Reply lists the number of effects computed, and the facts.

variation(World, Parameters, Text, Seed, Steps, [Count, Renamed]) :-
    enter(World, Parameters, Text),
    set_random(seed(Seed)),
    flag(rrl_effects, _, 0),
    quickly(World, episode(World, reversible(World), 0, Steps, none, _, _, _)),
    flag(rrl_effects, Count, 0),
    current_state(World, Facts),
    objects(World, Facts, Objects),
    random_permutation(Objects, Shuffled),
    pairs_keys_values(Pairs, Objects, Shuffled),
    list_to_assoc(Pairs, Names),
    maplist(renamed(Names), Facts, Renamed).

reversible(World, _, Memory, Memory, Choice) :-
    (   legal_actions(World, Actions),
        length(Actions, Count),
        Count < 2000,
        random_permutation(Actions, Shuffled),
        limit(20, member(Action, Shuffled)),
        counted_effect(World, Action, Flips),
        setup_call_cleanup(flip_facts(World, Flips), once(can_undo(World, Flips)), flip_facts(World, Flips))
    ->  Choice = choice(Action, Flips, 0, none)
    ;   Choice = none
    ).

can_undo(World, Flips) :-
    \+ World:terminal,
    ( World:effect(Back, Deleted, Added) ; clause(World:effect(Back, Deleted, Added, _), _) ),
    (   member(Lost, Flips), \+ World:Lost
    ->  member(Lost, Added)
    ;   Flips = [Gained|_],
        member(Gained, Deleted)
    ),
    World:legal(Back),
    counted_effect(World, Back, Flips).

counted_effect(World, Action, Flips) :-
    flag(rrl_effects, Count, Count + 1),
    draw_effect(World, Action, Drawn, _),
    Flips = Drawn.

% The atoms in Facts that only start/1 knows by name.
objects(World, Facts, Objects) :-
    findall(Object, ( member(Fact, Facts), object(Fact, Object) ), Found),
    sort(Found, All),
    named_atoms(World, Named),
    ord_subtract(All, Named, Objects).

object(Fact, Object) :- compound(Fact), sub_term(Object, Fact), atom(Object).

renamed(Names, Term, Renamed) :-
    (   compound(Term)
    ->  mapargs(renamed(Names), Term, Renamed)
    ;   get_assoc(Term, Names, Renamed)
    ->  true
    ;   Renamed = Term
    ).

%!  fewer_goals(+World, +Parameters, +Facts, +Seed, +Count, -Text) is det.
%!  fewer_objects(+World, +Parameters, +Facts, +Seed, +Count, -Text) is det.
%   Where static facts state the goals, Text is the same state with at most Count of the unmet
%   ones, and no others. The second also drops each object that only dropped goals are about,
%   which may leave no plan.

fewer_goals(World, Parameters, Text0, Seed, Count, Text) :-
    some_goals(World, Parameters, Text0, Seed, Count, _, _, Facts),
    quoted(Facts, Text).

fewer_objects(World, Parameters, Text0, Seed, Count, Text) :-
    some_goals(World, Parameters, Text0, Seed, Count, Kept, Dropped, Facts),
    findall(Object, ( member(Goal, Dropped), once(object(Goal, Object)), \+ mentions([Object], Kept) ), Gone),
    exclude(mentions(Gone), Facts, Left),
    quoted(Left, Text).

mentions(Objects, Term) :- object(Term, Object), memberchk(Object, Objects), !.

some_goals(World, Parameters, Text, Seed, Count, Kept, Dropped, Facts) :-
    enter(World, Parameters, Text),
    set_random(seed(Seed)),
    findall(Goal, goal_fact(World, Goal, _), Stated),
    findall(Goal, ( goal_fact(World, Goal, Literals), maplist(holds(World), Literals) ), Unmet),
    random_permutation(Unmet, Shuffled),
    findall(Goal, limit(Count, member(Goal, Shuffled)), Kept),
    maplist(sort, [Stated, Kept], [All, Set]),
    ord_subtract(All, Set, Dropped),
    current_state(World, State),
    ord_subtract(State, Dropped, Facts).

goal_fact(World, Fact, Literals) :-
    goal_literals(World, _, Literals),
    once(( member(Fact, Literals), declared(World, fluent, Fact, _), is_static(World, Fact) )),
    World:Fact.

holds(World, Literal) :- World:Literal.
