:- use_module(rrl(model), [use_model/1, next_chance/4]).
:- use_model([model_reach/1]).

$parts
