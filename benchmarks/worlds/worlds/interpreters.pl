% An agency must find an interpreter for each of the day's court hearings. An interpreter takes one
% hearing, and bookings are final. A full rota always exists at the start, and earns 1.
parameter(hearings, 7, 'Hearings, and interpreters').

fluent(unstaffed(hearing)).
fluent(available(interpreter)).
fluent(qualified(interpreter, hearing)).
action(book(interpreter, hearing)).
background(could_take(interpreter, hearing)).

could_take(Who, Hearing) :- qualified(Who, Hearing), available(Who), unstaffed(Hearing).

start(Facts) :-
    parameter_value(hearings, Count),
    numlist(1, Count, Numbers), random_permutation(Numbers, Rota),
    findall(Fact,
            ( nth1(I, Rota, H),
              (   member(Fact, [available(i(I)), unstaffed(h(H)), qualified(i(I), h(H))])
              ;   random_between(0, 3, Others), between(1, Others, _),
                  random_member(Other, Numbers), Fact = qualified(i(I), h(Other))
              ) ),
            Repeated),
    sort(Repeated, Facts).

legal(book(Who, Hearing)) :- could_take(Who, Hearing).

effect(book(Who, Hearing), [available(Who), unstaffed(Hearing)], []).

solved :- \+ unstaffed(_).
terminal :- \+ could_take(_, _).
reward(_, 1) :- solved.
