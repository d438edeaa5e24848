// A quarter of a ring, radii 1 and 2, or that one unit deep. Its area and its volume are 3 pi/4.
// shape: 0 quads, 1 triangles, 2 hexes, 3 tets, 4 prisms.
DefineConstant[shape = 0, size = 0.6];
Mesh.MeshSizeMin = size;
Mesh.MeshSizeMax = size;
Mesh.MeshSizeFromPoints = 0;
Mesh.MinimumCirclePoints = 3;

Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
Point(3) = {2, 0, 0};
Point(4) = {0, 2, 0};
Point(5) = {0, 1, 0};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {4, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};

If (shape == 0 || shape == 2)
  Transfinite Curve{1, 3} = 2;
  Transfinite Curve{2, 4} = 2 + Floor(2/size);
  Transfinite Surface{1};
  Recombine Surface{1};
EndIf

If (shape < 2)
  Physical Curve("Outer Wall") = {1:4};
  Physical Surface("air") = {1};
  Physical Surface("air again") = {1};
Else
  If (shape == 3)
    solid[] = Extrude{0, 0, 1}{Surface{1};};
  Else
    solid[] = Extrude{0, 0, 1}{Surface{1}; Layers{1 + Floor(1/size)}; Recombine;};
  EndIf
  Physical Surface("Outer Wall") = {1, solid[0], solid[{2:5}]};
  Physical Volume("air") = {solid[1]};
  Physical Volume("air again") = {solid[1]};
EndIf
