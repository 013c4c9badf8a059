:- module(rrl_views,
          [ quickly/2,                  % +World, :Goal
            keep_views/3,               % +Policy, +World, -Nothing
            drop_views/3                % +Policy, +World, -Nothing
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(prolog_wrap), [current_predicate_wrapper/4, wrap_predicate/4]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../../runtime/choice', [compile_rules/3, has_plain_rules/2]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2, disjunction/2, free/3, used/3]).
:- use_module('../../runtime/queries', [by_sizes/2, goal_query/5, is_plain/2]).
:- use_module('../../runtime/schemas', [declared/4, goal_literals/3, is_static/2]).
:- use_module('../../runtime/state', [current_state/2, in_any_order/3]).
:- use_module('../clauses', [ignores_order/1, named_atoms/2]).
:- set_prolog_flag(optimise, true).

/** <module> Steps whose time does not grow with the state

To find the first of 3,000 balls that is in this room and not at its goal, a query looks at
them all, though the last step moved only one. A _view_ remembers which objects passed, and
tests again only those that changed facts name. That is right if each literal that actions
can change names the object. Other goals run as they are.

A set of objects is an integer, with a bit for each in the standard order.
*/

:- meta_predicate quickly(+, 0).
:- dynamic
    watched/1,                          % World
    unfinished/0,
    object/2,                           % Object, its bit
    changed/2,                          % Time, Flips
    view/3.                             % The hash of its goals, Time, Set

%!  quickly(+World, :Goal) is semidet.
%   Run Goal once. It may run World's own clauses and plain rules, but no other code of a user's.

quickly(World, Goal) :- ( ignores_order(World) -> in_any_order(World, noted(World), Goal) ; once(Goal) ).

noted(World, Flips) :-
    ( watched(World) -> flag(rrl_time, Time, Time + 1), assertz(changed(Time, Flips)) ; true ).

%!  keep_views(+Policy, +World, -Nothing) is det.
%!  drop_views(+Policy, +World, -Nothing) is det.
%   Between these, World's state may change only within quickly/2, and no other policy may play.

keep_views(Policy, World, '') :-
    (   ignores_order(World), has_plain_rules(Policy, World)
    ->  flag(rrl_views, Game, Game + 1),
        by_sizes(World, compile_rules(Policy, World, for_game(Game, World))),
        findall(Query, ( goal_literals(World, _, Literals), Literals = [First|_], \+ \+ World:First,
                         conjunction(Literals, Query) ), Queries),
        maplist(unmet_test(World), Queries, Tests),
        disjunction(Tests, Unmet),
        assertz(watched(World)),
        assertz(( unfinished :- World:Unmet )),
        wrap_terminal(World)
    ;   true
    ).

% The wrapper stays, since unwrap_predicate/2 corrupts the atom table of SWI-Prolog 9.0.
wrap_terminal(World) :-
    (   current_predicate_wrapper(World:terminal, views, _, _)
    ->  true
    ;   wrap_predicate(World:terminal, views, Plain,
                       ( rrl_views:watched(World) -> \+ rrl_views:unfinished ; Plain ))
    ).

% Rules that were compiled for another game suit other sizes, so each game has its number.
for_game(_, World, Query, Rewritten) :- rewritten(World, [], every, Query, Rewritten).

unmet_test(World, Query, Test) :- rewritten(World, [], every, \+ \+ Query, Test).

drop_views(Policy, World, '') :-
    compile_rules(Policy, World, =),
    maplist(retractall, [watched(_), unfinished, object(_, _), changed(_, _), view(_, _, _)]).

% The forms are those that queries.pl writes.
% Bound may lack a variable that is bound, but not the reverse.
% Need is `every` solution, `any` one, or each value of a variable, as in value(Variable).
rewritten(World, Bound, Need, Query, Rewritten) :-
    conjuncts(Query, Written),
    maplist(unfolded(World), Written, Parts),
    append(Parts, Goals),
    goals(Goals, World, Bound, Need, Rewritten).

goals([], _, _, _, true).
goals([findall(X, Inner, Found), sort(_, Values), lists:member(Same, _)|Goals], World, Bound, Need,
      ( findall(X, Quick, Found), rrl_views:each(Found, X), Rest )) :-
    var(X), X == Same, var(Values),
    !,
    rewritten(World, Bound, value(X), Inner, Quick),
    term_variables(X-Bound, Known),
    goals(Goals, World, Known, Need, Rest).
goals([\+ Inner|Goals], World, Bound, Need, ( \+ Quick, Rest )) :-
    !,
    rewritten(World, Bound, any, Inner, Quick),
    goals(Goals, World, Bound, Need, Rest).
goals([Goal|Goals], World, Bound, Need, ( Quick, Rest )) :-
    Goal =.. [Name, Link, From, To, Place, Wanted|Steps],
    memberchk(Name-Steps, [toward-[], steps_toward-[_]]),
    planned(World, [Place|Bound], Place, Wanted, Test),     % finding places and testing one differ
    planned(World, Bound, Place, Wanted, Find),
    !,
    Quick =.. [Name, Link, From, To, Place, ( nonvar(Place) -> Test ; Find )|Steps],
    goals(Goals, World, Bound, Need, Rest).
goals([Goal|Goals], World, Bound, Need, Quick) :-
    ( declared(World, _, Goal, _) -> term_variables(Bound-Goal, Known) ; Known = Bound ),
    goals(Goals, World, Known, Need, Rest),
    (   declared(World, fluent, Goal, _),
        free(Goal, Bound, New),
        ( Need = value(Wanted) -> used(New, Wanted, [X]) ; Need == any, member(X, New) ),
        conjunction([Goal|Goals], Query),
        phrase(changing(World, X, Query), Literals)
    ->  ( Need == any -> Use = ( Set =\= 0 ) ; Use = ( X = '$set'(Set) ) ),
        Quick = (   rrl_views:is_many(World:Goal)
                ->  rrl_views:passing(World, X, Query, Literals, Set), Use
                ;   Goal, Rest
                )
    ;   Quick = ( Goal, Rest )
    ).

planned(World, Bound, Place, ( Either ; Or ), ( First ; Second )) :-
    !,
    planned(World, Bound, Place, Either, First),
    planned(World, Bound, Place, Or, Second).
planned(World, Bound, Place, Goal, Query) :- is_plain(World, Goal), goal_query(World, Goal, Bound, Place, Query).

% A background predicate with one clause for this call is read as that clause's body.
unfolded(World, Goal, Goals) :-
    (   declared(World, background, Goal, _),
        findall(Goal-Body, clause(World:Goal, Body), [Head-Body]),
        subsumes_term(Head, Goal)
    ->  Head = Goal,
        conjuncts(Body, Goals)
    ;   Goals = [Goal]
    ).

% The literals that actions can change. Fails unless they are known, and each names X.
changing(World, X, ( First, Rest )) --> !, changing(World, X, First), changing(World, X, Rest).
changing(World, X, \+ Goal) --> !, changing(World, X, Goal).
changing(_, _, Goal) --> { Goal = (_ == _) ; Goal = (_ \== _) }, !.
changing(World, X, Goal) -->
    (   { declared(World, fluent, Goal, _) }
    ->  ( { is_static(World, Goal) } -> [] ; { used([X], Goal, [_]) }, [Goal] )
    ;   { unfolded(World, Goal, Goals), forall(member(Each, Goals), \+ declared(World, background, Each, _)),
          Goals \== [Goal] },
        foldl(changing(World, X), Goals)
    ).

:- public is_many/1, passing/5, each/2.

is_many(Goal) :- \+ \+ call_nth(Goal, 12).

passing(World, X, Query, Literals, Set) :-
    variant_sha1(X-Query, Key),
    flag(rrl_time, Now, Now),
    (   view(Key, Now, Known)
    ->  Set = Known
    ;   (   retract(view(Key, Then, Old)), Now - Then < 50
        ->  Last is Now - 1,
            findall(X, ( between(Then, Last, Time), changed(Time, Flips), member(Fact, Flips),
                         member(Fact, Literals) ), Touched),
            findall(X, ( member(X, Touched), once(World:Query) ), Passed),
            foldl(with(World), Touched, 0, Doubted),
            Kept is Old /\ \ Doubted
        ;   findall(X, World:Query, Passed),
            Kept = 0
        ),
        foldl(with(World), Passed, Kept, Set),
        assertz(view(Key, Now, Set))
    ).

with(World, Object, Set0, Set) :-
    ( object(_, _) -> true ; number_objects(World) ),
    ( object(Object, Bit) -> Set is Set0 \/ 1 << Bit ; existence_error(object, Object) ).

number_objects(World) :-
    current_state(World, Facts),
    named_atoms(World, Named),
    findall(Object, ( member(Fact, Facts), compound(Fact), arg(_, Fact, Argument), sub_term(Object, Argument) ),
            Found, Named),
    sort(Found, Objects),
    forall(nth0(Bit, Objects, Object), assertz(object(Object, Bit))).

each(['$set'(Set)], Object) :- !, in_set(Set, Object).
each(Found, Object) :-
    findall(X, ( member(Item, Found), ( Item = '$set'(Set) -> in_set(Set, X) ; X = Item ) ), All),
    sort(All, Objects),
    member(Object, Objects).

in_set(Set, Object) :-
    Set =\= 0,
    Bit is lsb(Set),
    ( once(object(Object, Bit)) ; Rest is Set xor (1 << Bit), in_set(Rest, Object) ).
