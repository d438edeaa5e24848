// A sector of 30 degrees of the gap between cylinders of radii 1 and 2. Its straight sides are periodic.
//   gmsh -2 -order 5 taylor-couette.geo
DefineConstant[radial = 4, around = 2, degrees = 30];

Point(1) = {1, 0, 0};
Point(2) = {2, 0, 0};
Line(1) = {1, 2};
Transfinite Curve{1} = radial + 1;
sector[] = Extrude{{0, 0, 1}, {0, 0, 0}, degrees*Pi/180}{Curve{1}; Layers{around}; Recombine;};

Physical Curve("periodic_sector_l") = {1};
Physical Curve("periodic_sector_r") = {sector[0]};
Physical Curve("outer") = {sector[2]};
Physical Curve("inner") = {Abs(sector[3])};
Physical Surface("fluid") = {sector[1]};
