// A sphere of diameter 1 in six blocks, one for each face of a cube, with the far field 30 diameters
// away.
//   gmsh -3 -order 3 sphere.geo
DefineConstant[far = 30, cells = 4, shells = 18];

// The cube's edges and faces, by its corners and edges.
from[] = {1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4};
to[] = {2, 3, 4, 1, 6, 7, 8, 5, 5, 6, 7, 8};
faces[] = {1, 2, 3, 4,  5, 6, 7, 8,  1, 10, -5, -9,  2, 11, -6, -10,  3, 12, -7, -11,  4, 9, -8, -12};

// Numbers are from 100 on the sphere, from 200 on the far field, and from 300 between them.
Point(1) = {0, 0, 0};
For base In {100:200:100}
  r = (base == 100 ? 0.5 : far)/Sqrt(3);
  For i In {0:7}
    Point(base + i + 1) = {(i % 4 == 1 || i % 4 == 2) ? r : -r, i % 4 > 1 ? r : -r, i > 3 ? r : -r};
  EndFor
  For i In {0:11}
    Circle(base + i + 1) = {base + from[i], 1, base + to[i]};
  EndFor
  For i In {0:5}
    For k In {0:3}
      edge = faces[4*i + k];
      loop[k] = edge > 0 ? edge + base : edge - base;
    EndFor
    Curve Loop(base + i) = {loop[]};
    Surface(base + i) = {base + i} In Sphere{1};
  EndFor
EndFor
For i In {1:8}
  Line(300 + i) = {100 + i, 200 + i};
EndFor
For i In {0:11}
  Curve Loop(301 + i) = {101 + i, 300 + to[i], -(201 + i), -(300 + from[i])};
  Plane Surface(301 + i) = {301 + i};
EndFor
For i In {0:5}
  For k In {0:3}
    sides[k] = 300 + Abs(faces[4*i + k]);
  EndFor
  Surface Loop(1 + i) = {100 + i, 200 + i, sides[]};
  Volume(1 + i) = {1 + i};
EndFor

Transfinite Curve{101:112, 201:212} = cells + 1;
Transfinite Curve{301:308} = shells + 1 Using Progression (2*far)^(1/shells);
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};

Physical Surface("wall") = {100:105};
Physical Surface("far") = {200:205};
Physical Volume("fluid") = {1:6};
