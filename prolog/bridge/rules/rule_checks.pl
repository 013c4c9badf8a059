:- module(rrl_rule_checks,
          [ check_rule/4,               % +Context, ?Head, +Tests, +Keys
            check_definition/3,         % +Context, +Head, +Body
            remark/4,                   % +Context, +Head, +Body, -Warning
            unused/3,                   % +Context, +Head, -Warning
            is_own/2,                   % +Context, +Goal
            complain/3                  % +Context, +Format, +Arguments
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, memberchk/2]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_term/2, sub_var/2]).
:- use_module('../../runtime/declarations', [declaration/3, reserved/1, shape/3]).
:- use_module('../../runtime/dependencies', [module_program/2]).
:- use_module('../../runtime/faults', [fault/3, place_text/2]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2, used/3]).
:- use_module('../../runtime/types', [marked_type/2, slots/3, within/3]).
:- use_module('../clauses', [is_arithmetic/1, subgoal/3]).

/** <module> Mistakes in written rules: unknown names, wrong types and unsafe variables

A Context is in(World, Defined, at(File:Line, Names)). Defined has the Name/Arity of each predicate
that the file defines, and Names a Name=Variable for the variables of the term on that line.
*/

%!  check_rule(+Context, ?Head, +Tests, +Keys) is det.
%   Keys are as in rule_files.pl. If Head is more general than its declaration, it is filled in.

check_rule(Context, Head, Tests, Keys) :-
    must_be_action(Context, Head),
    foldl(key_goals, Keys, Ranking, []),
    append(Tests, Ranking, Goals),
    conjunction(Goals, Body),
    must_be_known(Context, Body),
    forall(( member(Goal, Tests), Goal == ! ), complain(Context, "a rule needs no cut, and may have none", [])),
    must_be_typed(Context, [action-Head], Body),
    term_variables(Head, Arguments),
    safe(Goals, Context, Arguments, _),
    forall(member(Key, Keys), must_be_bound_by(Context, Head-Tests, Key)).

key_goals([_, Goals, Expression], All, Rest) :- append(Goals, [_ is Expression|Rest], All).

% A function's arguments say of what it is a number, so the rule must have named them.
must_be_bound_by(Context, Known, [_, Goals, _]) :-
    Context = in(World, _, at(_, Names)),
    forall(( member(Goal, Goals), \+ predicate_property(World:Goal, meta_predicate(_)),
             member(Name=Variable, Names), sub_var(Variable, Goal), is_written(Name),
             \+ sub_var(Variable, Known) ),
           complain(Context, "~w is unsafe: no test binds it before it is ranked by", [Name])).

is_written(Name) :- sub_atom(Name, 0, 1, _, First), char_type(First, upper).

%!  check_definition(+Context, +Head, +Body) is det.
%   Its arguments may be bound or not, so only the other variables can be unsafe.

check_definition(Context, Head, Body) :-
    Context = in(World, _, _),
    functor(Head, Name, Arity),
    (   (   current_predicate(Name, World:Other), is_of_world(World, Other)
        ;   reserved(Head)
        ;   current_predicate(system:Name/Arity)
        )
    ->  complain(Context, "the name ~q is taken, by the world or by Prolog; choose another", [Name])
    ;   must_be_known(Context, Body),
        must_be_typed(Context, [], Body),
        term_variables(Head, Arguments),
        safe([Body], Context, Arguments, _)
    ).

must_be_action(Context, Head) :-
    Context = in(World, _, _),
    findall(Action, declaration(World, action, Action), Declared),
    (   \+ callable(Head)
    ->  complain(Context, "a rule starts with an action, one of ~p", [Declared])
    ;   shape(Shape, World, action), subsumes_term(Shape, Head)
    ->  true
    ;   findall(Head, shape(Head, World, action), [Only])
    ->  Head = Only
    ;   complain(Context, "~p is not a declared action; those are ~p", [Head, Declared])
    ).

% Names

%!  is_own(+Context, +Goal) is semidet.
%   The file or the world defines Goal's predicate.

is_own(in(World, Defined, _), Goal) :-
    functor(Goal, Name, Arity),
    ( memberchk(Name/Arity, Defined) -> true ; is_of_world(World, Goal) ).

is_of_world(World, Goal) :-
    functor(Goal, Name, Arity),
    current_predicate(World:Name/Arity),
    predicate_property(World:Goal, implementation_module(Module)),
    module_program(Module, World),
    !.

must_be_known(Context, Body) :-
    Context = in(World, Defined, _),
    conjuncts(Body, Goals),
    forall(( member(Goal, Goals), \+ callable(Goal) ), complain(Context, "~p is not a test", [Goal])),
    forall(( subgoal(World, Body, Goal), is_arithmetic(Goal), arg(_, Goal, Side), sub_term(Term, Side),
             callable(Term), \+ current_arithmetic_function(Term) ),
           complain(Context, "~p is not a number here; call its predicate first", [Term])),
    forall(( subgoal(World, Body, Goal), \+ is_own(Context, Goal),
             \+ predicate_property(World:Goal, defined) ),
           ( functor(Goal, Name, Arity),
             (   known(World, Defined, Other/Count), ( Other == Name ; dwim_match(Name, Other) )
             ->  format(string(Hint), " (did you mean ~q?)", [Other/Count])
             ;   Hint = ""
             ),
             complain(Context, "unknown predicate ~q~w", [Name/Arity, Hint]) )).

known(World, Defined, Name/Arity) :-
    (   member(Name/Arity, Defined)
    ;   shape(Shape, World, Kind), Kind \== action, functor(Shape, Name, Arity)
    ).

% Types. A use is use(Term, Types, Goal): there, Term must be of one of Types.

must_be_typed(Context, Heads, Body) :-
    Context = in(World, _, _),
    phrase(( foldl(declared_uses(Context), Heads), uses(Body, Context) ), Uses),
    forall(member(Use, Uses), must_suit(Context, Use)),
    forall(( append(_, [use(Term, Types, Goal)|Later], Uses), var(Term),
             member(use(Same, Others, Other), Later), Same == Term,
             \+ fit(World, Types, Others) ),
           ( maplist(type_text, [Types, Others], [First, Second]),
             complain(Context, "~p is of type ~w in ~p, but of type ~w in ~p",
                      [Term, First, Goal, Second, Other]) )).

% The branches of a disjunction may use one name for things of different types.
uses(Goal, _) --> { var(Goal) }, !.
uses((First, Second), Context) --> !, uses(First, Context), uses(Second, Context).
uses(\+ Goal, Context) --> !, uses(Goal, Context).
uses(Goal, _) -->
    { is_arithmetic(Goal) },
    !,
    { term_variables(Goal, Variables),
      ( Goal = (_ is Expression) -> ( var(Expression) -> Shown = arithmetic ; Shown = Expression ) ; Shown = Goal ) },
    foldl(number_use(Shown), Variables).
uses(Goal, Context) -->
    { Context = in(World, _, _), functor(Goal, Name, Arity), functor(Shape, Name, Arity) },
    (   { shape(Shape, World, Kind), Kind \== action }
    ->  declared_uses(Context, Kind-Goal)
    ;   []
    ).

number_use(Goal, Variable) --> [use(Variable, [number], Goal)].

% Nothing is known of the arguments of a goal that is more general than a declaration.
declared_uses(Context, Kind-Goal) -->
    { Context = in(World, _, _),
      findall(Declaration, ( declaration(World, Kind, Declaration), \+ \+ slots(Declaration, Goal, _) ),
              Declarations) },
    (   { Declarations \== [] }
    ->  (   { forall(member(Each, Declarations), ( slots(Each, Shape, _), subsumes_term(Shape, Goal) )) }
        ->  { maplist(slots_of(Goal), Declarations, [Slots|Others]) },
            slot_uses(Slots, Others, Goal)
        ;   []
        )
    ;   { functor(Goal, Name, Arity), functor(Like, Name, Arity),
          findall(Like, declaration(World, Kind, Like), Declared),
          complain(Context, "~p does not match its declaration, ~p", [Goal, Declared]) }
    ).

slots_of(Goal, Declaration, Slots) :- slots(Declaration, Goal, Slots).

% Where other declarations match too, an argument may have a type of theirs instead.
slot_uses([], _, _) --> [].
slot_uses([Marked-Term|Slots], Others, Goal) -->
    { findall(Type, (   marked_type(Marked, Type)
                    ;   member(Own, Others),
                        ( member(Mark-Same, Own), Same == Term -> marked_type(Mark, Type) ; Type = term )
                    ), Found),
      sort(Found, Types) },
    [use(Term, Types, Goal)],
    slot_uses(Slots, Others, Goal).

must_suit(Context, use(Term, Types, Goal)) :-
    Context = in(World, _, _),
    (   nonvar(Term),
        (   Types == [number]
        ->  \+ number(Term)
        ;   findall(Type, ( World:constant(Type, Value), Value == Term ), [Own|Others]),
            \+ fit(World, [Own|Others], Types)
        )
    ->  type_text(Types, Wanted),
        complain(Context, "in ~p, ~p is not of type ~w", [Goal, Term, Wanted])
    ;   true
    ).

fit(World, Types, Others) :-
    member(Type, Types),
    member(Other, Others),
    (   member(Loose, [any, term]), memberchk(Loose, [Type, Other])
    ;   within(World, Shared, Type), within(World, Shared, Other)
    ),
    !.

type_text(Types, Text) :- atomic_list_concat(Types, ' or ', Text).

% Safety. Each goal binds its variables, unless it needs them bound.

safe([], _, Bound, Bound).
safe([Goal|Later], Context, Bound0, Bound) :-
    binds(Goal, Context, Bound0, Bound1),
    forall(( subsumes_term(\+ _, Goal), unbound(Goal, Bound0, Variable),
             member(Next, Later), Next \= (\+ _), sub_var(Variable, Next) ),
           complain(Context, "~p is unsafe: it first appears under `not`, so put ~p before that",
                    [Variable, Next])),
    safe(Later, Context, Bound1, Bound).

binds(Goal, _, Bound, Bound) :- var(Goal), !.
binds(Goal, Context, Bound0, Bound) :-
    ( Goal = (First, Second) ; Goal = (First -> Second) ),
    !,
    conjuncts((First, Second), Goals),
    safe(Goals, Context, Bound0, Bound).
binds((First ; Second), Context, Bound0, Bound) :-
    !,
    binds(First, Context, Bound0, Left),
    binds(Second, Context, Bound0, Right),
    used(Left, Right, Bound).
binds(\+ Goal, Context, Bound, Bound) :- !, binds(Goal, Context, Bound, _).
binds(Goal, Context, Bound0, Bound) :-
    forall(( needs(Context, Goal, Inputs), unbound(Inputs, Bound0, Variable) ),
           ( ( subsumes_term(_ is _, Goal) -> Shown = Inputs ; Shown = Goal ),
             complain(Context, "~p is unsafe: no test binds it before ~p", [Variable, Shown]) )),
    term_variables(Bound0-Goal, Bound).

needs(_, _ is Expression, Expression) :- !.
needs(_, Goal, Goal) :-
    ( is_arithmetic(Goal) ; Goal =.. [Relation, _, _], memberchk(Relation, [==, \==, @<, @>, @=<, @>=]) ),
    !.
needs(in(World, _, _), Goal, Input) :-
    functor(Goal, Name, Arity),
    functor(Declaration, Name, Arity),
    findall(Declaration, declaration(World, background, Declaration), [Only]),
    slots(Only, Goal, Slots),
    member((+_)-Input, Slots).

unbound(Term, Bound, Variable) :-
    term_variables(Term, Variables),
    member(Variable, Variables),
    \+ sub_var(Variable, Bound).

%!  remark(+Context, +Head, +Body, -Warning) is nondet.
%   Warning is of a likely slip in typing: a variable that is used once, or a name that the world lacks.

remark(Context, Head, Body, Warning) :-
    Context = in(World, _, at(Place, Names)),
    (   member(Name=Variable, Names), is_written(Name), occurrences_of_var(Variable, Head-Body, 1),
        \+ sub_var(Variable, Head),
        format(string(Cause), "~w is used only once; if that is meant, write _", [Name])
    ;   sub_term(Goal, Head-Body), compound(Goal), \+ \+ shape(Goal, World, _),
        arg(_, Goal, Term), callable(Term), \+ is_named(World, Term),
        functor(Term, Functor, Arity),
        ( Arity =:= 0 -> Shown = Functor ; Shown = Functor/Arity ),
        format(string(Cause), "the world's clauses never name ~q", [Shown])
    ),
    place_text(Place, Where),
    string_concat(Where, Cause, Warning).

is_named(World, Term) :- \+ \+ World:constant(_, Term), !.
is_named(World, Term) :- place_text(mention(World:Term), Where), Where \== "".

%!  unused(+Context, +Head, -Warning) is det.
%   Warning is of a definition that nothing calls.
%   @error Its name is much like an action's, so it was meant as a rule.

unused(Context, Head, Warning) :-
    Context = in(World, _, at(Place, _)),
    functor(Head, Name, Arity),
    (   shape(Action, World, action), functor(Action, Other, _), ( Other == Name ; dwim_match(Name, Other) )
    ->  must_be_action(Context, Head)
    ;   place_text(Place, Where),
        format(string(Warning), "~w~q is no action, and nothing calls it", [Where, Name/Arity])
    ).

%!  complain(+Context, +Format, +Arguments) is erroneous.
%   Throw an error with the Context's place, and its names for the variables.

complain(in(_, _, at(Place, Names)), Format, Arguments) :-
    maplist(name_variable, Names),
    fault(Place, Format, Arguments).

name_variable(Name=Variable) :-
    ( is_written(Name) -> Shown = Name ; Shown = 'Value' ),
    ignore(Variable = '$VAR'(Shown)).
