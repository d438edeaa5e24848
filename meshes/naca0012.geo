// An O-grid round a NACA 0012 of chord 1, with its trailing edge closed and the far field 50 chords
// away. `along` cells cover each side.
//   gmsh -2 -order 3 naca0012.geo
DefineConstant[far = 50, along = 24, rings = 16, growth = 1.55, bump = 0.2];

Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
samples = 200;
For i In {1:samples - 1}
  x = (1 - Cos(Pi*i/samples))/2;
  y = 0.6*(0.2969*Sqrt(x) - 0.1260*x - 0.3516*x^2 + 0.2843*x^3 - 0.1036*x^4);
  Point(1000 + i) = {x, y, 0};
  Point(2000 + i) = {x, -y, 0};
EndFor
Spline(1) = {1, 1001:1000 + samples - 1, 2};
Spline(2) = {1, 2001:2000 + samples - 1, 2};

Point(3) = {0.5, 0, 0};
Point(4) = {0.5 - far, 0, 0};
Point(5) = {0.5 + far, 0, 0};
Circle(3) = {4, 3, 5} Plane {0, 0, -1};
Circle(4) = {4, 3, 5} Plane {0, 0, 1};
Line(5) = {1, 4};
Line(6) = {2, 5};
Curve Loop(1) = {1, 6, -3, -5};
Curve Loop(2) = {5, 4, -6, -2};
Plane Surface(1) = {1};
Plane Surface(2) = {2};

Transfinite Curve{1, 2} = along + 1 Using Bump bump;
Transfinite Curve{3, 4} = along + 1;
Transfinite Curve{5, 6} = rings + 1 Using Progression growth;
Transfinite Surface{1, 2};
Recombine Surface{1, 2};

Physical Curve("wall") = {1, 2};
Physical Curve("far") = {3, 4};
Physical Surface("fluid") = {1, 2};
