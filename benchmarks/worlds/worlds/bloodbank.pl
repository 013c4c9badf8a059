% A hospital blood bank serves one patient a step, with no end. A bag that is issued or goes out of
% date is replaced by a fresh one of a random group. An expired bag costs 1; ordering in, when no bag suits, costs 3.
parameter(bags, 6, 'Bags in the fridge').

fluent(holds(bag, group)).
fluent(expires_in(bag, number)).
fluent(patient(group)).
fluent(gives_to(group, group)).
fluent(shelf_life(number)).
action(issue(bag)).
action(order_in).

any_group(Group) :- random_member(Group, [o, o, o, o, a, a, a, b, b, ab]).

start([patient(Group), shelf_life(Life)|Facts]) :-
    parameter_value(bags, Count), Life is 2 * Count,
    any_group(Group),
    findall(gives_to(X, Y), member(X-Y, [o-o, o-a, o-b, o-ab, a-a, a-ab, b-b, b-ab, ab-ab]), Chart),
    findall(Fact, ( between(1, Count, I), random_between(1, Life, Left), stocked(bag(I), Left, Fact) ), Stock),
    append(Chart, Stock, Facts).

stocked(Bag, _, holds(Bag, Group)) :- any_group(Group).
stocked(Bag, Left, expires_in(Bag, Left)).

suits(Bag) :- patient(Needed), holds(Bag, Group), gives_to(Group, Needed).

legal(issue(Bag)) :- suits(Bag).
legal(order_in) :- \+ suits(_).

effect(Action, [patient(Served)|Old], [patient(Next)|New], Reward) :-
    patient(Served), any_group(Next),
    findall(Fact, ( member(Fact, [holds(_, _), expires_in(_, _)]), call(Fact) ), Old),
    findall(Fact, ( expires_in(Bag, Left), afterwards(Action, Bag, Left, Fact) ), New),
    aggregate_all(count, ( expires_in(Bag, 1), Action \== issue(Bag) ), Expired),
    ( Action == order_in -> Reward is -3 - Expired ; Reward is -Expired ).

afterwards(Action, Bag, Left, Fact) :-
    (   ( Action == issue(Bag) ; Left =:= 1 )
    ->  shelf_life(Life), stocked(Bag, Life, Fact)
    ;   holds(Bag, Group), Less is Left - 1, member(Fact, [holds(Bag, Group), expires_in(Bag, Less)])
    ).
