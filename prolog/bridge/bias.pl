:- module(rrl_bias,
          [ bias/3,                     % +World, +Parameters, -Bias
            declared_mode/4,            % +World, +Use, +Declaration, -Mode
            identity/2,                 % +World, -Name
            mark/3,                     % @Term, -Direction, -Variable
            rmode_modes/4               % +Rmodes, +Lookaheads, +Options, -Modes
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2, memberchk/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module('../runtime/declarations', [declaration/3, defines/2, offers/2]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/goals', [conjuncts/2]).
:- use_module('../runtime/types', [slots/3, within/3]).
:- use_module(worlds, [enter/3]).

/** <module> A world's language bias, as modes

A mode is mode(Literals, Slots, Source, Limit). Each variable of Literals has a
slot(Variable, Direction, Type), in order of appearance. Direction is `old` for a
variable that the tree has already, `new` for a fresh one, or `either`. Modes with
the same Source may be used Limit times on a branch, or without end if that is 0.
*/

%!  bias(+World, +Parameters, -Bias) is det.
%   Bias is [Heads, Root, Modes, Subtypes, Constants, Identities, Derived]. Heads has a mode for
%   each action, and Root is the mode of the root query. Subtypes has each [Sub, Super],
%   however far apart. Identities name the predicates that are
%   defined as equality. Derived is `true` if the modes come from the declared types, and
%   `false` if from rmode/1.

bias(World, Parameters, [Heads, Root, Modes, Subtypes, Constants, Identities, Derived]) :-
    enter(World, Parameters, '[]'),
    guarded(bias_(World, [Heads, Root, Modes, Subtypes, Constants, Identities, Derived])).

bias_(World, [Heads, Root, Modes, Subtypes, Constants, Identities, Derived]) :-
    findall(Type, ( declaration(World, _, Type) ; stated_type(World, Type) ), Types),
    findall(Head, ( declaration(World, action, Action), declared_mode(World, head, Action, Head) ), Heads),
    (   World:root(Query)
    ->  conjuncts(Query, Literals),
        typed_mode(Literals, [], Types, 0, 0, Root)
    ;   Root = mode([], [], 0, 0)
    ),
    findall([Sub, Super], ( World:subtype(_, Super), within(World, Sub, Super) ), Subtypes),
    findall([Type, Value], World:constant(Type, Value), Constants),
    findall(Name, identity(World, Name), Identities),
    findall(Rmode, World:rmode(Rmode), Rmodes),
    (   Rmodes == []
    ->  Derived = true,
        findall(Mode, ( member(Kind, [fluent, background]),
                        declaration(World, Kind, Declaration),
                        declared_mode(World, test, Declaration, Mode)
                      ), Modes)
    ;   Derived = false,
        findall(First-Next, World:lookahead(First, Next), Lookaheads),
        (   offers(World, max_lookahead(_)), World:max_lookahead(Depth)
        ->  true
        ;   Depth = 1
        ),
        rmode_modes(Rmodes, Lookaheads, [types(Types), max_lookahead(Depth)], Modes)
    ).

%!  identity(+World, -Name) is nondet.
%   The background predicate Name/2 is defined as `==`.

identity(World, Name) :-
    World:background(Declaration),
    functor(Declaration, Name, 2),
    functor(Head, Name, 2),
    defines(World, Head),
    findall(Head-Body, clause(World:Head, Body), [Only-Goal]),
    Only =.. [_, X, Y],
    var(X), var(Y),
    ( X == Y -> Goal == true ; member(Same, [X == Y, Y == X, X = Y, Y = X]), Goal == Same ).

stated_type(World, Type) :-
    offers(World, rmode(_)),
    offers(World, type(_)),
    World:type(Type).

%!  declared_mode(+World, +Use, +Declaration, -Mode) is nondet.
%   Use is `head` or `test`. On backtracking, a test's argument is also each
%   constant of its type.

declared_mode(World, Use, Declaration, mode([Literal], Slots, 0, 0)) :-
    slots(Declaration, Literal, Typed),
    phrase(foldl(argument(World, Use), Typed), Slots).

argument(World, Use, Marked-Argument) -->
    { once(direction(Marked, Direction, Type)) },
    (   { Type == term, Direction \== old, Use == test }
    ->  []
    ;   [slot(Argument, Direction, Type)]
    ;   { Use == test, type_constant(World, Type, Argument) }
    ).

direction(+Type, old, Type).
direction(-Type, new, Type).
direction(number, new, number).
direction(Type, either, Type) :- atom(Type).

type_constant(World, Type, Value) :-
    findall(Constant, ( within(World, Sub, Type), World:constant(Sub, Constant) ), Found),
    sort(Found, Values),
    member(Value, Values).

%!  rmode_modes(+Rmodes, +Lookaheads, +Options, -Modes) is det.
%   Expand ACE's rmode/1 terms: one mode for each choice of `#[..]` constants, and
%   one more for each First-Next of Lookaheads that applies. Options are
%   types(Declarations) and max_lookahead(Depth).

rmode_modes(Rmodes, Lookaheads, Options, Modes) :-
    option(types(Types), Options, []),
    option(max_lookahead(Depth), Options, 1),
    findall(Mode,
            ( nth1(Source, Rmodes, Rmode),
              ( Rmode = Limit:Marked -> true ; Limit = 0, Marked = Rmode ),
              phrase(unmarked(Marked, Conjunction), Marks0),
              conjuncts(Conjunction, Literals0),
              look_ahead(Depth, Lookaheads, Literals0, Marks0, Literals, Marks),
              typed_mode(Literals, Marks, Types, Source, Limit, Mode)
            ),
            Modes).

look_ahead(_, _, Literals, Marks, Literals, Marks).
look_ahead(Depth, Lookaheads, Literals0, Marks0, Literals, Marks) :-
    Depth > 0,
    member(Lookahead, Lookaheads),
    copy_term(Lookahead, First-Marked),
    conjuncts(First, Pattern),
    append(_, Ending, Literals0),
    subsumes_term(Pattern, Ending),
    Pattern = Ending,
    phrase(unmarked(Marked, Next), More),
    conjuncts(Next, Extra),
    append(Literals0, Extra, Literals1),
    append(Marks0, More, Marks1),
    Deeper is Depth - 1,
    look_ahead(Deeper, Lookaheads, Literals1, Marks1, Literals, Marks).

% Strip the marks from a term, listing them as Variable-Direction.
unmarked(Term, X) --> { mark(Term, Direction, X) }, !, [X-Direction].
unmarked(Term, Term) --> { \+ compound(Term) }, !.
unmarked(#(Values), Value) -->
    !,
    (   { is_list(Values) }
    ->  { member(Value, Values) }
    ;   { fault([], "in an rmode, # needs a list of constants, not ~p", [Values]) }
    ).
unmarked(Marked, Term) -->
    { compound_name_arguments(Marked, Name, Arguments0) },
    foldl(unmarked, Arguments0, Arguments),
    { compound_name_arguments(Term, Name, Arguments) }.

%!  mark(@Term, -Direction, -Variable) is semidet.
%   Term is `+X`, `-X` or `+-X`. A mark alone, or on a name, stands for a variable of its own.

mark(Term, Direction, Variable) :-
    nonvar(Term),
    Term =.. [Mark|Marked],
    memberchk(Mark-Direction, [(+)-old, (-)-new, (+-)-either]),
    (   Marked = [X], var(X)
    ->  Variable = X
    ;   Marked = [Name]
    ->  atom(Name)
    ;   Marked == []
    ).

typed_mode(Literals, Marks, Types, Source, Limit, mode(Literals, Slots, Source, Limit)) :-
    term_variables(Literals, Variables),
    maplist(slot(Literals, Marks, Types), Variables, Slots).

slot(Literals, Marks, Types, Variable, slot(Variable, Direction, Type)) :-
    (   member(Marked-Direction, Marks), Marked == Variable
    ->  true
    ;   Direction = new
    ),
    (   member(Literal, Literals),
        member(Declaration, Types),
        variable_type(Literal, Declaration, Variable, Type)
    ->  true
    ;   Type = any
    ).

variable_type(Term, Marked, Variable, Type) :-
    nonvar(Marked),
    (   Term == Variable
    ->  direction(Marked, _, Type)
    ;   compound(Term),
        (   Term = (\+ Inner)
        ->  variable_type(Inner, Marked, Variable, Type)
        ;   compound(Marked),
            compound_name_arity(Term, Name, Arity),
            compound_name_arity(Marked, Name, Arity),
            arg(N, Term, Argument),
            arg(N, Marked, ArgumentType),
            variable_type(Argument, ArgumentType, Variable, Type)
        )
    ).
