% A pottery has some batches to fire, and a few kilns. A kiln fires one batch after another.
% Share the batches out so that the last kiln finishes as early as it can.

parameter(batches, 6, 'Batches to fire').
parameter(kilns, 2, 'Number of kilns').

fluent(unfired(batch)).
fluent(hours(batch, number)).
fluent(booked(kiln, number)).

action(fire(batch, kiln)).

start(Facts) :-
    parameter_value(batches, Batches),
    parameter_value(kilns, Kilns),
    findall(Fact, ( between(1, Batches, N),
                    random_between(1, 30, Hours),
                    member(Fact, [unfired(batch(N)), hours(batch(N), Hours)])
                  ; between(1, Kilns, N),
                    Fact = booked(kiln(N), 0)
                  ), Facts).

legal(fire(Batch, Kiln)) :- unfired(Batch), booked(Kiln, _).

effect(fire(Batch, Kiln), [unfired(Batch), booked(Kiln, Before)], [booked(Kiln, After)]) :-
    hours(Batch, Hours),
    booked(Kiln, Before),
    After is Before + Hours.

terminal :- \+ unfired(_).

% The cost is the hours by which the last kiln runs past an even share.
reward(_Action, Reward) :-
    terminal,
    findall(Hours, booked(_, Hours), All),
    max_list(All, Last), sum_list(All, Total), length(All, Kilns),
    Reward is Total / Kilns - Last.

% A rule of thumb, to compare with: the longest batch goes in the emptiest kiln.
expert(fire(Batch, Kiln)) :-
    aggregate_all(max(Hours, Each), ( unfired(Each), hours(Each, Hours) ), max(_, Batch)),
    aggregate_all(min(Hours, Each), booked(Each, Hours), min(_, Kiln)).
