% Take an icy street if one starts here, or else head for the nearest ice.
expert(drive_to(There)) :- lorry(Here), icy(Here, There).
expert(drive_to(There)) :- lorry(Here), setof(J, K^icy(J, K), Ice), way_in(Here, Ice, There).

way_in(Here, Area, There) :- street(Here, There), memberchk(There, Area), !.
way_in(Here, Area, There) :- setof(K, J^( member(J, Area), street(J, K) ), Wider), way_in(Here, Wider, There).
