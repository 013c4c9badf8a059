% What every PDDL world has. Its domain gives unmet/1, unsettled/1, rests_on/2 and problem/2.

parameter(problem, any, 'The name of a problem to start from, or any').
default(learner, pddl).

start(Facts) :-
    parameter_value(problem, Chosen),
    findall(Name, ( problem(Name, _), lists:memberchk(Chosen, [any, Name]) ), Names),
    random:random_member(Drawn, Names),
    problem(Drawn, Facts).

terminal :- \+ unmet(_).

%!  settled(+Object) is semidet.
%   No goal about Object is unmet, and all that it rests on is settled too.

settled(Object) :- settled(Object, []).

settled(Object, Above) :-
    \+ unsettled(Object),
    \+ ( rests_on(Object, Other),
         \+ lists:memberchk(Other, Above),
         \+ settled(Other, [Object|Above])
       ).
