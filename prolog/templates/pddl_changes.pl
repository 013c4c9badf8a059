:- dynamic change/2.

%!  changes_made(+Changes, -Deleted, -Added, -Reward) is det.
%   Changes are the solutions of change/2, which all read the state before the action. Each is
%   add(Fact), delete(Fact) or update(Operation, Function, Amount). A function that is only
%   counted has no fact. A unit of it, or of time, may have a price/2.

changes_made(Changes, Deleted, Added, Reward) :-
    findall(Function-(Operation-Amount), lists:member(update(Operation, Function, Amount), Changes), Pairs),
    keysort(Pairs, Sorted),
    pairs:group_pairs_by_key(Sorted, Groups),
    findall(Change, ( lists:member(Function-Updates, Groups), new_value(Function, Updates, Change) ), More),
    lists:append(Changes, More, All),
    findall(Fact, lists:member(delete(Fact), All), Deleted),
    findall(Fact, lists:member(add(Fact), All), Added),
    findall(Cost, ( lists:member(cost(Cost), All) ; price('total-time', Cost) ), Costs),
    lists:sum_list(Costs, Total),
    Reward is 0 - Total.

new_value(Function, Updates, Change) :-
    (   Updates = [count-_|_]
    ->  Old = 0, Kept = false
    ;   Updates = [assign-_|_], \+ call(Function, _)
    ->  Old = 0, Kept = true
    ;   must_have_values(call(Function, Old)), Kept = true
    ),
    updated(Updates, Old, Value),
    ( Value =:= truncate(Value) -> New is truncate(Value) ; New = Value ),
    (   price(Function, Price), Cost is Price * (New - Old), Change = cost(Cost)
    ;   Kept == true,
        Function =.. Parts,
        lists:member(Sign-Number, [delete-Old, add-New]),
        lists:append(Parts, [Number], Whole),
        Fact =.. Whole,
        Change =.. [Sign, Fact]
    ).

updated([], Value, Value).
updated([Operation-Amount|Updates], Old, New) :-
    lists:memberchk(Operation-Expression, [ count-(Old + Amount), increase-(Old + Amount), assign-Amount,
                                            'scale-up'-(Old * Amount), 'scale-down'-(Old / Amount) ]),
    Value is Expression,
    updated(Updates, Value, New).

must_have_values(Reading) :-
    ( call(Reading) -> true ; throw(format("an effect reads a function that has no value: ~q", [Reading])) ).
