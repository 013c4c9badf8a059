% A gritting lorry must drive along every icy street of a town, in either direction.
% Each street driven costs 1, icy or not.
parameter(junctions, 6, 'Junctions in the town').

fluent(lorry(junction)).
fluent(street(junction, junction)).
fluent(icy(junction, junction)).
action(drive_to(junction)).

% Each junction is joined to one or two of the four built before it. The first street is always icy.
start([lorry(Depot)|Facts]) :-
    parameter_value(junctions, Count),
    findall(j(I), between(1, Count, I), Names), random_permutation(Names, Built),
    random_member(Depot, Built),
    findall(Fact,
            ( nth1(I, Built, From), I > 1,
              Oldest is max(1, I - 4), Newest is I - 1,
              random_between(1, 2, Links), between(1, Links, _),
              random_between(Oldest, Newest, J), nth1(J, Built, To),
              ( Kind = street ; once(( I =:= 2 ; maybe(0.7) )), Kind = icy ),
              ( Fact =.. [Kind, From, To] ; Fact =.. [Kind, To, From] ) ),
            Repeated),
    sort(Repeated, Facts).

legal(drive_to(There)) :- lorry(Here), street(Here, There).

effect(drive_to(There), [lorry(Here), icy(Here, There), icy(There, Here)], [lorry(There)], -1) :- lorry(Here).

terminal :- \+ icy(_, _).
