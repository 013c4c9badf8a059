% Make first the booking in which the hearing or the interpreter has the fewest other choices.
expert(book(Who, Hearing)) :-
    findall(Fewest-Total-I-H,
            ( could_take(I, H),
              aggregate_all(count, could_take(I, _), Jobs), aggregate_all(count, could_take(_, H), People),
              Fewest is min(Jobs, People), Total is Jobs + People ),
            Bookings),
    min_member(_-_-Who-Hearing, Bookings).
