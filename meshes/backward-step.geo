// The channel of Driver and Seegmiller's backward step, in step heights. With `layers` it is
// extruded along a periodic span.
//   gmsh -2 backward-step.geo
//   gmsh -3 -setnumber layers 12 backward-step.geo
DefineConstant[layers = 0, span = 3];

// Each stretch has its cells and the ratio of one to the last.
xs[] = {-110, -2, 0, 2, 10, 40};
nx[] = {10, 6, 14, 32, 12};
rx[] = {1 / 1.48, 1 / 1.8, 1.135, 1, 1.33};
ys[] = {0, 0.5, 1, 2, 5.5, 9};
ny[] = {5, 5, 7, 4, 5};
ry[] = {1.6, 1 / 1.6, 1.5, 1.5, 1 / 2.9};

For i In {0:5}
  For j In {(i < 2 ? 2 : 0):5}
    Point(10 * i + j + 1) = {xs[i], ys[j], 0};
  EndFor
EndFor
For i In {0:5}
  For j In {(i < 2 ? 2 : 0):5}
    at = 10 * i + j + 1;
    If (i < 5)
      Line(at) = {at, at + 10};
      Transfinite Curve{at} = nx[i] + 1 Using Progression rx[i];
    EndIf
    If (j < 5)
      Line(100 + at) = {at, at + 1};
      Transfinite Curve{100 + at} = ny[j] + 1 Using Progression ry[j];
    EndIf
  EndFor
EndFor
For i In {0:4}
  For j In {(i < 2 ? 2 : 0):4}
    at = 10 * i + j + 1;
    Curve Loop(at) = {at, 110 + at, -(at + 1), -(100 + at)};
    Plane Surface(at) = {at};
  EndFor
EndFor
plane[] = Surface{:};
Transfinite Surface{plane[]};
Recombine Surface{plane[]};

If (layers == 0)
  Physical Curve("inlet") = {103:105};
  Physical Curve("outlet") = {151:155};
  Physical Curve("floor") = {21, 31, 41};
  Physical Curve("walls") = {3, 13, 121, 122, 6:46:10};
  Physical Surface("fluid") = {plane[]};
Else
  Extrude {0, 0, span} { Surface{plane[]}; Layers{layers}; Recombine; }
  e = 1e-6;
  Physical Surface("inlet") = Surface In BoundingBox{-111, -e, -e, -110 + e, 10, span + e};
  Physical Surface("outlet") = Surface In BoundingBox{40 - e, -e, -e, 41, 10, span + e};
  Physical Surface("floor") = Surface In BoundingBox{-e, -e, -e, 41, e, span + e};
  Physical Surface("walls") = {Surface In BoundingBox{-111, -e, -e, e, 1 + e, span + e},
                               Surface In BoundingBox{-111, 9 - e, -e, 41, 10, span + e}};
  Physical Surface("periodic_0_l") = {plane[]};
  Physical Surface("periodic_0_r") = Surface In BoundingBox{-111, -e, span - e, 41, 10, span + e};
  Physical Volume("fluid") = Volume{:};
EndIf
