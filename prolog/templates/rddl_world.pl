% What every RDDL world has. Its domain gives useful/1, allowed/1, ending/1, changing/1,
% computed_first/1, cpf/2, paid/2 and problem/2.

:- dynamic useful/1, ending/1.

fluent(instance(term, term, term)).     % Horizon, Discount, the most actions in one step
fluent(clock(term)).
fluent(chosen(term)).
action(noop).
timer(clock(_)).
default(max_work, 1_000_000_000).
default(round_steps, 100_000).

parameter(problem, any, 'The name of an instance to start from, or any').

start(Facts) :-
    parameter_value(problem, Chosen),
    findall(Name, ( problem(Name, _), memberchk(Chosen, [any, Name]) ), Names),
    random:random_member(Drawn, Names),
    problem(Drawn, Facts).

terminal :- clock(Step), instance(Horizon, _, _), Step >= Horizon.
terminal :- ending([]).
solved :- fail.

% A step's actions are chosen one by one. It is taken at noop, or once it is full.
legal(Action) :-
    findall(Each, chosen(Each), Chosen),
    (   addable(Chosen, Action)
    ;   Action = noop,
        (   allowed(Chosen)
        ->  true
        ;   \+ addable(Chosen, _),
            throw(format("the constraints cannot be met by adding one action to ~q", [Chosen]))
        )
    ).

addable(Chosen, Action) :-
    instance(_, _, Most), Most > 0,
    useful(Action),
    \+ memberchk(Action, Chosen),
    allowed([Action|Chosen]).

effect(Action, Deleted, Added, Reward) :-
    findall(Each, chosen(Each), Chosen),
    instance(_, Discount, Most),
    (   Action \== noop, length(Chosen, Count), Count + 1 < Most
    ->  Deleted = [], Added = [chosen(Action)], Reward = 0
    ;   ( Action == noop -> Actions = Chosen ; Actions = [Action|Chosen] ),
        transition(Actions, Lost, Gained, Paid),
        clock(Step), Next is Step + 1,
        findall(chosen(Each), chosen(Each), Deleted0, Lost),
        Deleted = [clock(Step)|Deleted0], Added = [clock(Next)|Gained],
        Reward is Paid * Discount ** Step
    ).

% A value that others read is computed first, and once, so that all see the same draw.
transition(Actions, Lost, Gained, Paid) :-
    computed_first(First),
    foldl(with_values, First, Actions, Known),
    findall(Fact, ( changing(Fact),
                    ( \+ memberchk(Fact, First) -> cpf(Fact, Known) ; lists:member(Fact, Known) ) ), New0),
    findall(Fact, ( changing(Fact), call(Fact) ), Old0),
    sort(New0, New), sort(Old0, Old),
    ordsets:ord_subtract(Old, New, Lost),
    ordsets:ord_subtract(New, Old, Gained),
    paid(Known, Paid).

with_values(Fact, Known0, Known) :- findall(Fact, cpf(Fact, Known0), Known, Known0).

product(Factor, Goal, Product) :-
    findall(Factor, Goal, Factors),
    foldl(times_factor, Factors, 1, Product).

times_factor(Factor, Product0, Product) :- Product is Product0 * Factor.

% Luck is a uniform number between 0 and 1.
bernoulli(Chance, Luck) :- must_be_chance(Chance), Luck < Chance.

discrete(Values, Weights, Total, Luck, Value) :-
    findall(Chance, ( lists:member(Weight, Weights), Chance is Weight / Total, must_be_chance(Chance) ), Chances),
    lists:sum_list(Chances, Sum),
    ( abs(Sum - 1) < 1.0e-4 -> true ; throw(format("the probabilities of Discrete add up to ~w", [Sum])) ),
    discrete(Values, Chances, Luck * Sum, Value).

discrete([First|Values], [Chance|Chances], Luck, Value) :-
    ( ( Luck < Chance ; Values == [] ) -> Value = First ; discrete(Values, Chances, Luck - Chance, Value) ).

binomial(Trials, Chance0, Count) :-
    Last is Trials, Chance is Chance0,
    must_be_chance(Chance),
    aggregate_all(count, ( between(1, Last, _), random_float < Chance ), Count).

poisson(Rate, Count) :- Time is Rate, poisson(Time, 0, Count).

poisson(Time, Count0, Count) :-
    Left is Time + log(random_float),
    ( Left < 0 -> Count = Count0 ; Count1 is Count0 + 1, poisson(Left, Count1, Count) ).

must_be_chance(Chance) :-
    ( Chance > -1.0e-9, Chance < 1 + 1.0e-9 -> true ; throw(format("~w is not a probability", [Chance])) ).
