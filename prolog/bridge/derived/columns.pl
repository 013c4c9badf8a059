:- module(rrl_columns,
          [ store/2,                    % +Number, +Entries
            derive/2,                   % +Recipes, -Nothing
            summaries/2,                % +Numbers, -Summaries
            columns/2,                  % +Numbers, -Columns
            forget/1                    % -Nothing
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../serve', [text_term/2]).
:- set_prolog_flag(optimise, true).

/** <module> Derived features, a column at a time

A _column_ holds one feature for all the objects of one sort, in all the states that sources.pl
has read. It has an argument for each object:

  - for a number, its value, or `nan` if it has none
  - for a concept, 1 or `nan`
  - for a relation, an Index-Weight for each object that it leads to

Working a column out from those of its parts is far quicker than calling the feature's
definition for each object. The tests compare the two.
*/

:- dynamic stored/2.                    % Number, the record of its entries

%!  store(+Number, +Entries) is det.
%!  forget(-Nothing) is det.
%   Keep a list as a column; drop all columns. They are records, since global variables
%   live on the stack, which thousands of columns would overflow.

store(Number, Entries) :-
    recordz(rrl_column, Entries, Record),
    assertz(stored(Number, Record)).

forget('') :- forall(retract(stored(_, Record)), erase(Record)).

entries(Number, Entries) :- stored(Number, Record), !, instance(Record, Entries).

column(Number, Column) :- entries(Number, Entries), compound_name_arguments(Column, c, Entries).

%!  columns(+Numbers, -Columns) is det.
%!  summaries(+Numbers, -Summaries) is det.
%   A summary is the column's digest, and how many distinct values it has, up to 2.

columns(Numbers, Columns) :- maplist(entries, Numbers, Columns).

summaries(Numbers, Summaries) :-
    findall(Summary, ( member(Number, Numbers), summary(Number, Summary) ), Summaries).

summary(Number, Summary) :-
    entries(Number, Entries),
    variant_sha1(Entries, Digest),
    distinct_values(Entries, nan, Count),
    format(string(Summary), "~w ~d", [Digest, Count]).

distinct_values([], Seen, Count) :- ( Seen == nan -> Count = 0 ; Count = 1 ).
distinct_values([Value|Values], Seen, Count) :-
    (   ( Value == nan ; Value == Seen ; Value == [] )
    ->  distinct_values(Values, Seen, Count)
    ;   Seen == nan
    ->  distinct_values(Values, Value, Count)
    ;   Count = 2
    ).

%!  derive(+Recipes, -Nothing) is det.
%   Recipes is the text of a list of Number-Recipe, whose arguments are the numbers of columns.

derive(Text, '') :-
    text_term(Text, Recipes),
    forall(member(Number-Recipe, Recipes), ( derived(Recipe, Entries), store(Number, Entries) )).

derived(within(F, C), Out)      :- entries(F, Fs), entries(C, Cs), within(Fs, Cs, Out).
derived(or(C, D), Out)          :- entries(C, Cs), entries(D, Ds), or(Cs, Ds, Out).
derived(not(C), Out)            :- entries(C, Cs), marks(Cs, nan, 1, Out).
derived(defined(F), Out)        :- entries(F, Fs), marks(Fs, 1, nan, Out).
derived(positive(F), Out)       :- entries(F, Fs), positive(Fs, Out).
derived(less(F, G), Out)        :- entries(F, Fs), entries(G, Gs), less(Fs, Gs, Out).
derived(equal(F, G), Out)       :- entries(F, Fs), entries(G, Gs), equal(Fs, Gs, Out).
derived(target(R), Out)         :- entries(R, Rs), maplist(target, Rs, Out).
derived(first(R, F), Out)       :- over(first, R, F, nan, Out).
derived(total(R, F), Out)       :- over(total, R, F, 0, Out).
derived(least(R, F), Out)       :- over(least, R, F, 1.0e30, Out).
derived(greatest(R, F), Out)    :- over(greatest, R, F, -1.0e30, Out).
derived(lightest(R, C), Out)    :- over(lightest, R, C, 1.0e30, Out).
derived(weight(R, C), Out)      :- over(weight, R, C, 0, Out).
derived(steps(C, R, Through), Out) :-
    entries(C, Cs), column(R, Links), column(Through, Open),
    sources(Cs, 1, Out, Front),
    compound_name_arguments(Steps, c, Out),
    spread(Front, [], 1, Links, Open, Steps),
    term_variables(Out, Unreached),
    maplist(=(nan), Unreached).

% Each loop is written out, since calling a closure for each object takes twice as long.
within([], [], []).
within([F|Fs], [C|Cs], [V|Vs]) :- ( C == nan -> V = nan ; V = F ), within(Fs, Cs, Vs).

or([], [], []).
or([C|Cs], [D|Ds], [V|Vs]) :- ( C == nan -> V = D ; V = C ), or(Cs, Ds, Vs).

marks([], _, _, []).
marks([F|Fs], Yes, No, [V|Vs]) :- ( F == nan -> V = No ; V = Yes ), marks(Fs, Yes, No, Vs).

positive([], []).
positive([F|Fs], [V|Vs]) :- ( F \== nan, F > 0 -> V = 1 ; V = nan ), positive(Fs, Vs).

less([], [], []).
less([F|Fs], [G|Gs], [V|Vs]) :- ( F \== nan, G \== nan, F < G -> V = 1 ; V = nan ), less(Fs, Gs, Vs).

equal([], [], []).
equal([F|Fs], [G|Gs], [V|Vs]) :- ( F \== nan, G \== nan, F =:= G -> V = 1 ; V = nan ), equal(Fs, Gs, Vs).

target([], nan).
target([Index-_|_], Index).

over(Fold, R, F, Empty, Out) :- entries(R, Rs), column(F, Column), over_(Rs, Fold, Column, Empty, Out).

over_([], _, _, _, []).
over_([Links|Rs], Fold, Column, Empty, [V|Vs]) :-
    fold(Links, Fold, Column, Empty, V),
    over_(Rs, Fold, Column, Empty, Vs).

fold([], _, _, V, V).
fold([Index-Weight|Links], Fold, Column, V0, V) :-
    arg(Index, Column, F),
    (   F == nan
    ->  fold(Links, Fold, Column, V0, V)
    ;   Fold == first
    ->  V = F
    ;   (   Fold == total    -> V1 is V0 + F
        ;   Fold == least    -> ( F < V0 -> V1 = F ; V1 = V0 )
        ;   Fold == greatest -> ( F > V0 -> V1 = F ; V1 = V0 )
        ;   Fold == lightest -> ( Weight < V0 -> V1 = Weight ; V1 = V0 )
        ;   V1 is V0 + Weight
        ),
        fold(Links, Fold, Column, V1, V)
    ).

% Breadth first, in all the states at once. An object that is not yet reached is unbound.
sources([], _, [], []).
sources([C|Cs], Index, [Steps|Later], Front) :-
    ( C == nan -> Front = Rest ; Steps = 0, Front = [Index|Rest] ),
    Next is Index + 1,
    sources(Cs, Next, Later, Rest).

spread([], Further, Depth, Links, Open, Steps) :-
    ( Further == [] -> true ; Deeper is Depth + 1, spread(Further, [], Deeper, Links, Open, Steps) ).
spread([Index|Front], Further0, Depth, Links, Open, Steps) :-
    arg(Index, Links, Nexts),
    reach(Nexts, Depth, Open, Steps, Further0, Further),
    spread(Front, Further, Depth, Links, Open, Steps).

reach([], _, _, _, Further, Further).
reach([Index-_|Nexts], Depth, Open, Steps, Further0, Further) :-
    arg(Index, Steps, Known),
    (   var(Known), arg(Index, Open, 1)
    ->  Known = Depth, reach(Nexts, Depth, Open, Steps, [Index|Further0], Further)
    ;   reach(Nexts, Depth, Open, Steps, Further0, Further)
    ).
