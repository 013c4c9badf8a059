% One technician works through a queue of tickets, an hour at a time. Each open ticket costs
% its priority every hour. An hour's work closes a ticket only by chance: some are harder.

parameter(tickets, 5, 'Tickets in the queue').

fluent(unresolved(ticket)).
fluent(priority(ticket, number)).
fluent(percent_chance(ticket, number)).

action(work_on(ticket)).

start(Facts) :-
    parameter_value(tickets, Count),
    findall(Fact, ( between(1, Count, N),
                    Ticket = ticket(N),
                    random_between(1, 9, Priority),
                    random_member(Percent, [20, 40, 60, 80, 100]),
                    member(Fact, [ unresolved(Ticket), priority(Ticket, Priority),
                                   percent_chance(Ticket, Percent) ])
                  ), Facts).

legal(work_on(Ticket)) :- unresolved(Ticket).

effect(work_on(Ticket), Closed, [], Reward) :-
    aggregate_all(sum(Priority), ( unresolved(Any), priority(Any, Priority) ), Cost),
    Reward is -Cost,
    percent_chance(Ticket, Percent),
    ( maybe(Percent, 100) -> Closed = [unresolved(Ticket)] ; Closed = [] ).

terminal :- \+ unresolved(_).

% A rule of thumb, to compare with: the highest priority first.
expert(work_on(Ticket)) :-
    aggregate_all(max(Priority, Each), ( unresolved(Each), priority(Each, Priority) ),
                  max(_, Ticket)).
