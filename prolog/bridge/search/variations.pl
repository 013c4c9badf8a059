:- module(rrl_variations,
          [ variation/5,                % +World, +Facts, +Steps, +Seed, -Reply
            fewer_goals/5,              % +World, +Facts, +Count, +Seed, -Text
            fewer_objects/5             % +World, +Facts, +Count, +Seed, -Text
          ]).
:- use_module(library(apply), [exclude/3, maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(random), [random_permutation/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [change_state/3, current_state/2]).
:- use_module('../../runtime/world', [legal_actions/2]).
:- use_module(schemas, [changing_facts/2, successor/6]).
:- use_module('../worlds', [enter/3]).

/** <module> New PDDL problems from a given one
*/

%!  variation(+World, +Facts, +Steps, +Seed, -Reply) is det.
%   Take up to Steps random steps that can be undone, and then shuffle the objects'
%   names, so that ties break anew. Reply has a line for the number of successors
%   computed, and one for the state.

variation(World, Text, Steps, Seed, Reply) :-
    enter(World, '[]', Text),
    set_random(seed(Seed)),
    changing_facts(World, Changing),
    flag(rrl_successors, _, 0),
    guarded(wander(Steps, World, Changing)),
    flag(rrl_successors, Count, 0),
    current_state(World, Facts),
    findall(Object, ( member(Fact, Facts), object(Fact, Object), \+ World:constant(_, Object) ), Found),
    sort(Found, Objects),
    random_permutation(Objects, Shuffled),
    pairs_keys_values(Pairs, Objects, Shuffled),
    list_to_assoc(Pairs, Names),
    maplist(renamed(Names), Facts, Renamed),
    Reply = [Count, Renamed].

wander(Steps, World, Facts) :-
    (   Steps > 0,
        legal_actions(World, Actions),
        length(Actions, Count),
        Count < 2000,
        random_permutation(Actions, Shuffled),
        limit(20, member(Action, Shuffled)),
        reversible_step(World, Action, Facts, Next)
    ->  Left is Steps - 1,
        wander(Left, World, Next)
    ;   true
    ).

reversible_step(World, Action, Facts, Next) :-
    counted(World, Action, Facts, Next),
    change_state(World, Facts, Next),
    (   undoes(World, Facts, Next, Back),
        World:legal(Back),
        counted(World, Back, Next, Facts)
    ->  true
    ;   change_state(World, Next, Facts),
        fail
    ).

undoes(World, Facts, Next, Back) :-
    World:effect(Back, Deleted, Added),
    (   ord_subtract(Facts, Next, [Lost|_])
    ->  member(Lost, Added)
    ;   ord_subtract(Next, Facts, [Gained|_]),
        member(Gained, Deleted)
    ).

counted(World, Action, Facts, Next) :-
    flag(rrl_successors, Count, Count + 1),
    successor(World, Action, Facts, _, _, Reached),
    Next = Reached.

wraps(goal(Fact), Fact, goal(Other), Other).
wraps(not(Fact), Fact, not(Other), Other).

object(Fact, Object) :- wraps(Fact, Inner, _, _), !, object(Inner, Object).
object(Fact, Object) :- compound(Fact), arg(_, Fact, Object).

renamed(Names, Fact, Renamed) :-
    (   wraps(Fact, Inner, Renamed, Other)
    ->  renamed(Names, Inner, Other)
    ;   Fact =.. [Predicate|Objects],
        maplist(new_name(Names), Objects, Others),
        Renamed =.. [Predicate|Others]
    ).

new_name(Names, Object, Name) :- ( get_assoc(Object, Names, Name) -> true ; Name = Object ).

%!  fewer_goals(+World, +Facts, +Count, +Seed, -Text) is det.
%!  fewer_objects(+World, +Facts, +Count, +Seed, -Text) is det.
%   Text is the same state with at most Count of its unmet goals, and no others. The
%   second also drops each object that only dropped goals are about, which may leave
%   no plan.

fewer_goals(World, Text0, Count, Seed, Text) :-
    some_goals(World, Text0, Count, Seed, Kept, Others),
    append(Kept, Others, Smaller),
    term_to_atom(Smaller, Text).

fewer_objects(World, Text0, Count, Seed, Text) :-
    some_goals(World, Text0, Count, Seed, Kept, Others),
    findall(Object,
            ( World:goal(Goal), once(object(Goal, Object)), \+ ( member(Own, Kept), object(Own, Object) ) ),
            Dropped),
    exclude(mentions(Dropped), Others, Left),
    append(Kept, Left, Smaller),
    term_to_atom(Smaller, Text).

mentions(Objects, Fact) :- object(Fact, Object), memberchk(Object, Objects), !.

some_goals(World, Text, Count, Seed, Kept, Others) :-
    enter(World, '[]', Text),
    set_random(seed(Seed)),
    current_state(World, Facts),
    partition(subsumes_term(goal(_)), Facts, _, Others),
    findall(goal(Goal), World:unmet(Goal), Goals),
    random_permutation(Goals, Shuffled),
    (   length(Kept, Count), append(Kept, _, Shuffled)
    ->  true
    ;   Kept = Goals
    ).
