:- module(rrl_sources,
          [ read_states/6,              % +World, +Program, +Sources, +Sorts, +Cases, -Widths
            places/3,                   % +World, +Cases, -Fluents
            members/4,                  % +World, +Cases, +Names, -Counts
            imagined_steps/1            % -Count
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/moves', [after_move/2, forget_map/0, map_size/3]).
:- use_module('../../runtime/world', [without_chance/1]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(columns, [forget/1, store/2]).
:- set_prolog_flag(optimise, true).

/** <module> The columns that are read from states, and not derived from other columns

A source is source(Number, Given, Objects, Value, Goal). Each solution of Goal relates one or two
Objects, with a Value. An object is written Sort-Term, where Sort counts from 1, which is that
of the states. Goal is called for each object that matches Given, or once if that is `none`.
*/

%!  read_states(+World, +Program, +Sources, +Sorts, +Cases, -Widths) is det.
%   Store a column for each of Sources, whose goals run in Program. Cases lists
%   case(Parameters, Facts, Actions), where each action is an object. Both lists come as text.
%   Widths has, for each source, the most entries that it gave one object.

read_states(World, Program, SourcesText, Sorts, CasesText, Widths) :-
    forget(_),
    forget_map,
    text_term(SourcesText, Sources),
    text_term(CasesText, Cases),
    length(Zeros, Sorts),
    maplist(=(0), Zeros),
    Counts =.. [counts|Zeros],
    partition(is_after, Sources, Afters, Others),
    findall(Row, ( member(case(Parameters, Facts, Actions), Cases),
                   enter(World, Parameters, Facts),
                   guarded(without_chance(rows(Program, Others, Afters, Actions, Counts, Rows))),
                   member(Row, Rows) ), All),
    keysort(All, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(stored(Groups, Counts), Sources, Widths).

is_after(source(_, _, _, _, rrl_after_move(_, _))).

% A row is Number-(Index-Entry). The sources that need no object come first, and find most.
rows(Program, Sources, Afters, Actions, Counts, Rows) :-
    trie_new(Indices),
    Known = known(Indices, Counts),
    forall(member(Object, [1-state|Actions]), index(Known, Object, _)),
    findall(Row, ( member(Source, Sources), Source = source(_, none, _, _, Goal),
                   call(Program:Goal), row(Known, Source, Row) ), Rows, Later),
    given_rows(6, [], Program, Sources, Known, Later, Last),
    findall(Row, ( member(Action, Actions), rows_after(Program, Afters, Known, Action, Own),
                   member(Row, Own) ), Last),
    trie_destroy(Indices).

% A relation may lead to objects that were not known, as far as the longest feature looks.
given_rows(Passes, Done, Program, Sources, Known, Rows, Last) :-
    Known = known(Indices, _),
    findall(Object, trie_gen(Indices, Object, _), Found),
    sort(Found, All),
    ord_subtract(All, Done, Objects),
    (   Passes > 0, Objects \== []
    ->  findall(Row, ( member(Source, Sources), Source = source(_, Sort-Term, _, _, Goal),
                       member(Sort-Term, Objects), call(Program:Goal), row(Known, Source, Row) ),
                Rows, Later),
        Left is Passes - 1,
        given_rows(Left, All, Program, Sources, Known, Later, Last)
    ;   Rows = Last
    ).

% One effect serves all the sources that ask what follows an action.
rows_after(Program, Afters, Known, Action, Rows) :-
    \+ \+ memberchk(source(_, Action, _, _, _), Afters),
    Action = _-Term,
    after_move(Program:Term,
               findall(Row, ( member(Source, Afters),
                              Source = source(_, Action, _, _, rrl_after_move(_, Goal)),
                              once(Program:Goal), row(Known, Source, Row) ), Rows)).

row(Known, source(Number, _, [Object|Others], Read, _), Number-(Index-Entry)) :-
    ( ( integer(Read) ; float(Read) ) -> Value = Read ; number(Read), Value is float(Read) ),
    index(Known, Object, Index),
    ( Others = [Other] -> index(Known, Other, Next), Entry = Next-Value ; Entry = Value ).

index(known(Indices, Counts), Object, Index) :-
    (   trie_lookup(Indices, Object, Known)
    ->  Index = Known
    ;   Object = Sort-_,
        arg(Sort, Counts, Last),
        Index is Last + 1,
        nb_setarg(Sort, Counts, Index),
        trie_insert(Indices, Object, Index)
    ).

% Arithmetic on one is an error, so nothing is derived from such a source.
has_infinity(Rows) :-
    member(Infinity, [1.0Inf, -1.0Inf]),
    ( memberchk(_-Infinity, Rows) ; memberchk(_-(_-Infinity), Rows) ).

stored(Groups, Counts, source(Number, _, [Sort-_|Others], _, _), Width) :-
    ( memberchk(Number-Rows, Groups), \+ has_infinity(Rows) -> true ; Rows = [] ),
    sort(Rows, Sorted),
    group_pairs_by_key(Sorted, ByObject),
    foldl(wider, ByObject, 0, Width),
    arg(Sort, Counts, Size),
    filled(1, Size, ByObject, Others, Entries),
    store(Number, Entries).

wider(_-Entries, Width0, Width) :- length(Entries, Length), Width is max(Width0, Length).

% A relation keeps all of an object's entries, and a number only the first.
filled(Index, Size, ByObject, Others, Entries) :-
    (   Index > Size
    ->  Entries = []
    ;   ( ByObject = [Index-Own|Rest] -> true ; Own = [], Rest = ByObject ),
        ( Others \== [] -> Entry = Own ; Own = [Entry|_] -> true ; Entry = nan ),
        Entries = [Entry|Later],
        Next is Index + 1,
        filled(Next, Size, Rest, Others, Later)
    ).

%!  places(+World, +Cases, -Fluents) is det.
%   Fluents has [Name, Arity] for each that says where something is, in a few Cases of
%   [Parameters, Facts]: moves lead from it to several places, and not to very many.

places(World, Cases, Fluents) :-
    findall([Name, Arity], ( World:fluent(Declared), functor(Declared, Name, Arity) ), All),
    sort(All, Distinct),
    include(is_place(World, Cases), Distinct, Fluents).

is_place(World, Cases, [Name, Arity]) :-
    foldl(largest_map(World, Name/Arity), Cases, 0, Largest),
    Largest > 2.

largest_map(World, Fluent, [Parameters, Facts], Largest0, Largest) :-
    enter(World, Parameters, Facts),
    guarded(map_size(World, Fluent, Size)),
    Size < 1000,
    Largest is max(Largest0, Size).

%!  members(+World, +Cases, +Names, -Counts) is det.
%   Counts has [All, Distinct] for each predicate of Names: how many solutions it has in Cases.

members(World, Cases, Names, Counts) :-
    findall(Name-Member, ( member([Parameters, Facts], Cases), enter(World, Parameters, Facts),
                           member(Name, Names), guarded(call(World:Name, Member)) ), Found),
    findall([All, Distinct], ( member(Name, Names), findall(Member, member(Name-Member, Found), Own),
                               length(Own, All), sort(Own, Set), length(Set, Distinct) ), Counts).

%!  imagined_steps(-Count) is det.
%   The effects that features have worked out since this was last called.

imagined_steps(Count) :- flag(rrl_imagined, Count, 0).
