% Connect every house to the exchange. A cable can be laid along any trench, from a house
% that is connected to one that is not, and costs its length.

parameter(houses, 6, 'Houses, of which the first holds the exchange').

fluent(connected(house)).
fluent(trench(house, house, number)).

action(lay(house, house)).

% Each house has a trench to one or two earlier ones, so all can be reached.
start([connected(house(1))|Trenches]) :-
    parameter_value(houses, Count),
    findall(Trench, ( between(2, Count, N),
                      Earlier is N - 1,
                      Some is min(2, Earlier),
                      randset(Some, Earlier, Others),
                      member(M, Others),
                      random_between(1, 50, Metres),
                      member(Trench, [ trench(house(N), house(M), Metres),
                                       trench(house(M), house(N), Metres) ])
                    ), Trenches).

legal(lay(From, To)) :- connected(From), trench(From, To, _), \+ connected(To).

effect(lay(From, To), [], [connected(To)], Reward) :- trench(From, To, Metres), Reward is -Metres.

terminal :- \+ legal(_).

% Prim's method, to compare with. It is optimal.
expert(lay(From, To)) :-
    aggregate_all(min(Metres, A-B), ( legal(lay(A, B)), trench(A, B, Metres) ), min(_, From-To)).
