:- module(rrl_concepts,
          [ toward/5                    % :Link, +From, +To, ?Place, :Goal
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(ordsets), [ord_union/4]).

/** <module> Predicates that tests may use in any world
*/

:- meta_predicate toward(2, +, +, ?, 0).

%!  toward(:Link, +From, +To, ?Place, :Goal) is semidet.
%   Along Link, To is nearer than From to the nearest other Place where Goal holds.

toward(Link, From, To, Place, Goal) :-
    findall(Place, ( Goal, Place \== From ), Found),
    sort(Found, Places),
    reached_first(To, From, Link, Places, Places).

reached_first(To, From, Link, [Place|Places], Seen) :-
    \+ memberchk(From, [Place|Places]),
    (   memberchk(To, [Place|Places])
    ->  true
    ;   findall(Before, ( member(After, [Place|Places]), call(Link, Before, After) ), Found),
        sort(Found, Sorted),
        ord_union(Seen, Sorted, All, New),
        reached_first(To, From, Link, New, All)
    ).
