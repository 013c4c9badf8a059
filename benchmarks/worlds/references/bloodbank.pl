% Issue the oldest bag of the patient's own group, or else the oldest that suits.
expert(issue(Bag)) :- patient(Group), aggregate_all(min(Left, B), ( holds(B, Group), expires_in(B, Left) ), min(_, Bag)).
expert(issue(Bag)) :- aggregate_all(min(Left, B), ( suits(B), expires_in(B, Left) ), min(_, Bag)).
expert(order_in).
