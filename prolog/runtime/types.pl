:- module(rrl_types,
          [ slots/3,                    % +Declaration, ?Term, -Slots
            marked_type/2,              % +Marked, -Type
            within/3                    % +World, ?Subtype, +Type
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [memberchk/2]).

/** <module> The types in a declaration, such as on(block, place) or near(+place, place)
*/

%!  slots(+Declaration, ?Term, -Slots) is semidet.
%   Term has the shape of Declaration. Slots has a Marked-Argument for each type in it,
%   where Marked is the type with its `+` or `-`, if it has one.

slots(Declaration, Term, Slots) :- phrase(shape(Declaration, Term), Slots).

shape(Declaration, Term) -->
    { Declaration =.. [Name|Types] },
    foldl(argument, Types, Arguments),
    { Term =.. [Name|Arguments] }.

argument(Marked, Argument) -->
    ( { marked_type(Marked, _) } -> [Marked-Argument] ; shape(Marked, Argument) ).

%!  marked_type(+Marked, -Type) is semidet.
%   Fails if Marked is a pattern.

marked_type(Marked, Type) :- once(( Marked = +Type ; Marked = -Type ; atom(Marked), Type = Marked )).

%!  within(+World, ?Subtype, +Type) is nondet.
%   Subtype is Type, or leads to it by subtype/2. Solutions may repeat.

within(World, Subtype, Type) :- within(World, Subtype, Type, [Type]).

within(_, Type, Type, _).
within(World, Subtype, Type, Seen) :-
    World:subtype(Next, Type),
    \+ memberchk(Next, Seen),
    within(World, Subtype, Next, [Next|Seen]).
