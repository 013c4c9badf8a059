% Go for the double that ends the leg. Failing that, leave a double with a single, or else score as much as is safe.
expert(aim(Bed)) :- double(Bed), would_leave(Bed, 0).
expert(aim(s(N))) :- would_leave(s(N), Rest), double(Out), worth(Out, Rest).
expert(aim(Bed)) :- aggregate_all(min(Rest, B), ( would_leave(B, Rest), Rest > 1 ), min(_, Bed)).
