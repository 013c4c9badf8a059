:- module(rrl_limits,
          [ shallow/1,                  % @Term
            exceeded/2                  % +Terms, -Limit
          ]).
:- use_module(library(lists), [member/2]).

/** <module> How large the facts and actions of a state may be
*/

%!  shallow(@Term) is semidet.
%   Term is nested 500 deep at most; the items of a list count as one level.
%   Writing a deeper one could overflow the C stack.

shallow(Term) :- shallow(Term, 500).

shallow(Term, Depth) :-
    (   \+ compound(Term)
    ->  true
    ;   '$term_size'(Term, Depth, _)    % too small to be too deep
    ->  true
    ;   Depth > 0,
        Less is Depth - 1,
        forall(( is_list(Term) -> member(Part, Term) ; arg(_, Term, Part) ), shallow(Part, Less))
    ).

%!  exceeded(+Terms, -Limit) is semidet.
%   The list Terms is past a limit, which the atom Limit describes.

exceeded(Terms, Limit) :-
    (   \+ acyclic_term(Terms)
    ->  Limit = 'a term that contains itself'
    ;   is_list(Terms), length(Terms, Count), Count > 200_000
    ->  Limit = 'more than the limit of 200,000 terms'
    ;   \+ shallow(Terms)
    ->  Limit = 'a term nested more than 500 deep'
    ).
