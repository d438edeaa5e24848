// A cylinder of diameter 1 in an O-grid, with the far field 100 diameters away.
//   gmsh -2 -order 3 cylinder.geo
DefineConstant[far = 100, quarter = 8, rings = 32];

Point(1) = {0, 0, 0};
For i In {0:3}
  angle = Pi/4 + i*Pi/2;
  Point(10 + i) = {0.5*Cos(angle), 0.5*Sin(angle), 0};
  Point(20 + i) = {far*Cos(angle), far*Sin(angle), 0};
  Line(30 + i) = {10 + i, 20 + i};
EndFor
For i In {0:3}
  next = (i + 1) % 4;
  Circle(10 + i) = {10 + i, 1, 10 + next};
  Circle(20 + i) = {20 + i, 1, 20 + next};
  Curve Loop(1 + i) = {30 + i, 20 + i, -(30 + next), -(10 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor

Transfinite Curve{10:13, 20:23} = quarter + 1;
Transfinite Curve{30:33} = rings + 1 Using Progression (2*far)^(1/rings);
Transfinite Surface{1:4};
Recombine Surface{1:4};

Physical Curve("wall") = {10:13};
Physical Curve("far") = {20:23};
Physical Surface("fluid") = {1:4};
